"""Small random checkpoints, written by transformers and compared with its own outputs."""

import json

import pytest
import torch

from copydesk import InputError
from copydesk.bpe import BPE
from copydesk.nn.ragged import Ragged
from copydesk.nn.subwords import END, FIRST_TOKEN, MASK, START, Subwords
from copydesk.rewriter.model import Rewriter
from copydesk.rewriter.pretrained import Checkpoint
from tests.support import PIECES, assert_near, write_checkpoint


@pytest.mark.parametrize("family", PIECES)
@pytest.mark.parametrize("with_head", [True, False])
def test_outputs_equal_transformers(tmp_path, family, with_head):
    theirs = write_checkpoint(tmp_path, family, with_head)
    checkpoint = Checkpoint(tmp_path)
    ours = Rewriter(checkpoint.config, range(len(PIECES[family]))).eval()
    ours.load_state_dict(checkpoint.weights)
    sentences = [[5, 6, 7, 8, 6, 3, 9], [8, 5, 7]]
    text = Ragged.of(sentences, [0, 1])
    encoded = ours.encode(text)[:10].split([7, 3])
    for sentence, actual in zip(sentences, encoded, strict=True):
        ids = torch.tensor([sentence])
        english = {"langs": torch.ones_like(ids)} if family == "xlm" else {}
        assert_near(actual, theirs.base_model(ids, **english)[0][0], torch.float32)
        if family == "xlm" and with_head:
            logits = actual @ ours.embeddings.token.weight.t() + ours.output_bias
            assert_near(logits, theirs(ids, **english).logits[0], torch.float32)


@pytest.mark.parametrize(
    ("family", "expected"),
    [
        ("bert", [["flood"], ["flood", "##s"], ["##s"], ["cafe"], ["[UNK]"]]),
        ("xlm", [["flood</w>"], ["flood", "s</w>"], ["s</w>"], ["cafe</w>"], ["<unk>"]]),
        ("roberta", [["ĠFlood"], ["Ġflood", "s"], ["s"], ["Ġcafe"], ["<unk>"]]),
    ],
)
def test_our_tokens_are_spelled_in_theirs(tmp_path, family, expected):
    write_checkpoint(tmp_path, family)
    checkpoint = Checkpoint(tmp_path)
    spelled = [checkpoint.spell(token) for token in (" Flood", " floods", "s", " Café", " ?")]
    assert [[PIECES[family][i] for i in ids] for ids in spelled] == expected


def test_robertas_pieces_are_bytes(tmp_path):
    write_checkpoint(tmp_path, "roberta")
    assert [PIECES["roberta"][i] for i in Checkpoint(tmp_path).spell("’s")] == ["âĢĻ", "s"]


def test_a_token_starts_as_the_mean_of_its_pieces(tmp_path):
    theirs = write_checkpoint(tmp_path, "bert").get_input_embeddings().weight
    subwords = Subwords(BPE.learn([" floods"] * 2, 262))
    ours = Checkpoint(tmp_path).with_subwords(subwords).embeddings.token.weight
    flood, s, *specials = map(PIECES["bert"].index, ["flood", "##s", "[SEP]", "[CLS]", "[MASK]"])
    assert subwords.encode(["floods"]) == [[FIRST_TOKEN + 261]]
    assert torch.allclose(ours[-1], (theirs[flood] + theirs[s]) / 2)
    assert ours[[END, START, MASK]].equal(theirs[specials])


def test_the_older_pickled_weights(tmp_path):
    theirs = write_checkpoint(tmp_path, "xlm")
    expected = Checkpoint(tmp_path).weights
    (tmp_path / "model.safetensors").unlink()
    torch.save(theirs.state_dict(), tmp_path / "pytorch_model.bin")
    torch.testing.assert_close(Checkpoint(tmp_path).weights, expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "gpt2"}, "its type 'gpt2' is none of"),
        ({"hidden_act": "relu"}, "hidden_act=relu"),
        ({"num_hidden_layers": 9}, "it lacks 'encoder.layer.2"),
    ],
)
def test_what_we_would_compute_wrongly_is_refused(tmp_path, change, message):
    write_checkpoint(tmp_path, "bert")
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(InputError, match=message):
        Checkpoint(tmp_path)

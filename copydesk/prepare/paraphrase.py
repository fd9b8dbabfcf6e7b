"""Paraphrases by a round trip through another language (section III-B2, step 1)."""

from collections.abc import Sequence

from copydesk.errors import InputError


class Translator:
    """Any sequence-to-sequence model of Hugging Face's. Some are told their task by a prompt."""

    def __init__(self, name: str, device: str = "auto"):
        try:
            import transformers
        except ImportError as error:
            raise InputError('this needs the extra `prepare`: pip install ".[prepare]"') from error
        from copydesk.kernels.dispatch import choose_device, choose_precision

        where = choose_device(device)
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
        except (OSError, ValueError) as error:
            cause = str(error).strip().split("\n")[0]
            raise InputError(f"{name}: not a translation model that loads: {cause}") from error
        self.model = model.to(where, choose_precision(where)).eval()

    def __call__(self, texts: Sequence[str], prompt: str = "") -> list[str]:
        prompted = [prompt + text for text in texts]
        batch = self.tokenizer(prompted, return_tensors="pt", padding=True, truncation=True)
        ids, mask = (batch[key].to(self.model.device) for key in ("input_ids", "attention_mask"))
        written = self.model.generate(
            input_ids=ids,
            attention_mask=mask,
            max_new_tokens=3 * ids.shape[1] // 2 + 10,
            do_sample=False,
            num_beams=1,
        )
        decoded = self.tokenizer.batch_decode(written, skip_special_tokens=True)
        return [" ".join(text.split()) for text in decoded]

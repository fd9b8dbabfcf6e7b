"""The bookkeeping around CUDA graphs, with a stand-in for the device's recorder."""

import time
from concurrent.futures import ThreadPoolExecutor

import torch
from torch.utils._pytree import tree_leaves

from copydesk.dae.loss import reconstruction
from copydesk.kernels.support import graphs
from copydesk.kernels.support.graphs import Graphed
from copydesk.nn import recurrence
from copydesk.nn.packing import Packing
from tests.support import assert_near, untrained


class Recorder:
    """Like a graph, a replay reads the recorded buffers and refills the recorded results."""

    def __init__(self):
        self.captures = self.replays = 0

    def __call__(self, work):
        self.captures += 1
        results = work()

        def replay():
            self.replays += 1
            for old, new in zip(tree_leaves(results), tree_leaves(work()), strict=True):
                if old is not None:
                    old.copy_(new)

        return replay, results


def test_replays_see_new_and_changed_arguments_and_keep_old_results():
    recorder, weight = Recorder(), torch.ones(2)
    scaled = Graphed(lambda x, w, n: x * w * n, recorder)
    results = [scaled(torch.full((2,), float(i)), weight, 1) for i in range(3)]
    weight.numpy()[:] = 10  # torch does not count this as a change.
    results += [scaled(torch.ones(2), weight, 1), scaled(torch.ones(2), weight, 2)]
    assert [result[0] for result in results] == [0, 1, 2, 10, 20]
    assert (recorder.captures, recorder.replays) == (1, 3)


def test_shapes_past_the_limit_run_as_usual(monkeypatch):
    monkeypatch.setattr(graphs, "MAX_GRAPHS", 2)
    negated = Graphed(torch.neg, Recorder())
    assert [negated(torch.ones(n)).sum() for n in (1, 2, 3) * 3] == [-1, -2, -3] * 3
    assert [key[0][0] for key in negated.graphs] == [(1,), (2,)]


def test_threads_do_not_mix_their_arguments():
    def slowly(x):
        time.sleep(0.001)
        return x + 0

    same = Graphed(slowly, Recorder())
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: same(torch.tensor(n)), range(40))) == list(range(40))


def test_training_through_graphs_in_the_gpu_layout(news, tmp_path, monkeypatch):
    model, batches = untrained(news, tmp_path)

    def gradients():
        for step in range(4):
            loss = reconstruction(model, batches.training(step)[0])
            yield from torch.autograd.grad(loss, list(model.parameters()))

    expected, recorder, packed = list(gradients()), Recorder(), Packing.of
    loops = {loop: Graphed(loop, recorder) for loop in (recurrence._forward, recurrence._backward)}
    monkeypatch.setattr(recurrence, "_launch", lambda loop, *arguments: loops[loop](*arguments))
    monkeypatch.setattr(Packing, "of", lambda lengths, device: packed(lengths, device, dense=True))
    for actual, wanted in zip(gradients(), expected, strict=True):
        assert_near(actual, wanted, torch.float32)
    assert recorder.replays > 2 * recorder.captures > 0

"""An nbgrader source that uses PyTorch, as its tests were written: for one process."""

from labs import Lab, answer, function, graded
from support import require_library

NETWORK = """\
class Network(nn.Module):
    ### BEGIN SOLUTION
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(2, 1)
    def forward(self, x):
        return self.layer(x).tanh()
    ### END SOLUTION"""
SEEDED = """\
torch.manual_seed(3)
network, after = Network(), torch.rand(1)
torch.manual_seed(3)
layer = nn.Linear(2, 1)
assert isinstance(network, nn.Module) and torch.equal(after, torch.rand(1))
assert sum(p.numel() for p in network.parameters()) == 3
torch.testing.assert_close(network(torch.eye(2)), layer(torch.eye(2)).tanh())"""
TRAINED = """\
model = nn.Linear(1, 1, bias=False)
nn.init.ones_(model.weight)
loss = step(model, torch.optim.SGD(model.parameters(), lr=0.25), torch.ones(1, 1))
assert loss.item() == 1 and model.weight.item() == 0.5"""
STEP = "loss = model(x).square().sum()", "loss.backward()", "optimizer.step()", "return loss"


def test_seeds_modules_and_training_carry_over(tmp_path):
    require_library("torch")
    cells = [
        "import torch\nfrom torch import nn",
        *(answer("network", NETWORK), graded("is_seeded", SEEDED)),
        *(answer("step", function("step(model, optimizer, x)", *STEP)), graded("learns", TRAINED)),
    ]
    lab = Lab(tmp_path, cells)
    work = {"right": lab.solved(), "wrong": lab.solved(network=NETWORK.replace("tanh", "relu"))}
    results = lab.run(work, "--jobs=1")
    assert (results["right"]["score"], results["wrong"]["score"]) == (2, 1)
    assert not results["wrong"]["flags"]

import torch
from mlp import Block, softmax_loss

from grader import mistake


@mistake(of="softmax_loss")
def sums(scores, labels):
    """You return the sum over the examples. Take their mean."""
    return softmax_loss(scores, labels) * len(labels)


@mistake(of="Block")
class NoShortcut(Block):
    """Add the input to the result."""

    def forward(self, x):
        return torch.relu(self.linear(x))


@mistake(of="train")
def keeps_gradients(model, optimizer, x, labels, steps):
    """The gradients add up from step to step. Call `optimizer.zero_grad()` first."""
    losses = []
    for _ in range(steps):
        loss = softmax_loss(model(x), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses

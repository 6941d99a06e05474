# %% [markdown]
# # A small network in PyTorch

# %%
import torch
from torch import nn

# %% [markdown]
# ## The loss
#
# Return the mean cross-entropy of `scores`, which has a row for each example. Large scores must
# not overflow, and `backward` must work on the result.


# %%
def softmax_loss(scores, labels):
    # BEGIN SOLUTION
    chosen = scores[torch.arange(len(labels)), labels]
    return (torch.logsumexp(scores, dim=1) - chosen).mean()
    # END SOLUTION


# %% [markdown]
# ## The layers
#
# A `Block` adds to its input the ReLU of its linear layer. A `Network` is a block and then a head.


# %%
class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.linear = nn.Linear(width, width)

    def forward(self, x):
        return x + torch.relu(self.linear(x))  # SOLUTION


class Network(nn.Module):
    def __init__(self, width, classes):
        super().__init__()
        self.block = Block(width)
        self.head = nn.Linear(width, classes)

    def forward(self, x):
        return self.head(self.block(x))  # SOLUTION


# %% [markdown]
# ## Training
#
# Take that many steps on all the data, and return the loss before each of them.


# %%
def train(model, optimizer, x, labels, steps):
    # BEGIN SOLUTION
    losses = []
    for _ in range(steps):
        optimizer.zero_grad()
        loss = softmax_loss(model(x), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses
    # END SOLUTION

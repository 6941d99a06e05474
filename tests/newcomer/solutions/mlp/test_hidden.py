import torch
from torch import nn

from grader import check, expect


def examples(n=6, classes=3):
    return torch.randn(n, 4), torch.randint(classes, (n,))


@check("softmax_loss")
def test_loss(compare):
    """Ordinary and large scores"""
    scores, labels = examples()
    compare.softmax_loss(scores, labels)
    compare.softmax_loss(1000 * scores, labels)


@check("softmax_loss")
def test_gradient(student):
    """The gradient with respect to the scores"""
    scores, labels = examples()
    student.softmax_loss(scores.requires_grad_(), labels).backward()
    expected = (scores.softmax(dim=1) - nn.functional.one_hot(labels, 4)) / len(labels)
    expect(scores.grad, expected, what="the gradient")


def same_output(model, expected):
    model.load_state_dict(expected.state_dict())
    x, _ = examples()
    expect(model(x), expected(x)).sum().backward()
    expected(x).sum().backward()
    expect([p.grad for p in model.parameters()], [p.grad for p in expected.parameters()])


@check("Block")
def test_block(student, reference):
    """With the same weights, the same output and gradients"""
    same_output(student.Block(4), reference.Block(4))


@check("Network")
def test_network(student, reference):
    """With the same weights, the same output and gradients"""
    same_output(student.Network(4, 3), reference.Network(4, 3))


@check("train", points=2)
def test_train(compare):
    """Three steps with momentum"""
    model = nn.Linear(4, 3)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    compare(rtol=1e-4).train(model, optimizer, *examples(), 3)

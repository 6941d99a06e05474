import math

import torch

from grader import check, expect


@check("softmax_loss")
def test_equal_scores(student):
    """Two classes with equal scores"""
    expect(student.softmax_loss(torch.zeros(1, 2), torch.tensor([0])), math.log(2), rtol=1e-4)

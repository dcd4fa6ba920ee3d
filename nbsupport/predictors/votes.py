"""The small neural network of `fusion`: it learns whose vote counts, and for how much."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

_WIDTH, _BALLOTS, _THEMES = 32, 8, 16
_DROPOUT = 0.3


class Clues(NamedTuple):
    """All that the network sees of some genes. None of it holds their own labels.

    Attributes:
        ridge: Genes x terms: kernel ridge scores, less the terms' frequencies.
        gene: Genes x features, such as the degree in each network.
        voters: Genes x k: each gene's closest training genes.
        pair: Genes x k x features: how the gene and each voter are related.
    """

    ridge: Tensor
    gene: Tensor
    voters: Tensor
    pair: Tensor


class VoteNetwork(nn.Module):
    """Turns clues into log-odds, with nearly all its weights shared by every term.

    `weigh` gives each voter a weight in each of several ballots. `judge` reads a term's
    shares of those ballots beside its ridge score. `themes` lets likely terms raise or
    lower one another.
    """

    labels: Tensor
    frequency: Tensor

    def __init__(self, labels: Tensor, example: Clues, *, relate_terms: bool = True) -> None:
        super().__init__()
        genes, terms = labels.shape
        # Stored term by term, since each step takes a sample of the terms.
        self.register_buffer("labels", labels.T.contiguous().T)
        self.register_buffer("frequency", (labels.sum(dim=0) + 0.5) / (genes + 1))
        self.weigh = nn.Sequential(
            nn.Linear(example.pair.shape[2], _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, _BALLOTS)
        )
        self.read_pair = nn.Linear(3 + 2 * _BALLOTS, _WIDTH)
        self.read_gene = nn.Linear(example.gene.shape[1], _WIDTH)
        self.think = nn.Sequential(nn.Linear(_WIDTH, _WIDTH), nn.ReLU())
        self.judge = nn.Linear(_WIDTH, 1)
        themes = nn.Linear(terms, _THEMES), nn.Linear(_THEMES, terms)
        self.themes = nn.Sequential(*themes) if relate_terms else None

    def forward(self, clues: Clues, terms: Tensor, heard: Tensor | float = 1) -> Tensor:
        """Genes x `terms` log-odds. In training, `heard` drops some of each gene's themes."""
        prior, ridge = self.frequency[terms], clues.ridge[:, terms]
        weights = (self.weigh(clues.pair).clamp(max=8) - 2).exp()
        cast = nn.functional.embedding(clues.voters, self.labels.T[terms].T.contiguous())
        votes = (weights.mT @ cast).mT
        # One imaginary voter casts the term's frequency, so faint voters say little.
        shares = (votes + prior[:, None]) / (weights.sum(dim=1, keepdim=True) + 1)
        enrichment = ((shares + 1e-3) / (prior[:, None] + 1e-3)).log()
        rarity = (prior.log() / 2 + 2).expand_as(ridge)
        scores = [(10 * ridge).asinh(), (2 * ridge / (prior + 0.01).sqrt()).asinh(), rarity]
        seen = torch.cat([torch.stack(scores, dim=2), 4 * shares, enrichment], dim=2)
        hidden = self.read_pair(seen).add(self.read_gene(clues.gene)[:, None]).relu_()
        odds = self.judge(hidden + self.think(hidden))[..., 0] + prior.logit()
        if self.themes is not None:
            found = self.themes[0]((clues.ridge + self.frequency).clamp(0, 1))
            odds = odds + self.themes[1](found * heard)[:, terms]
        return odds


def train_votes(
    network: VoteNetwork, clues: Clues, *, batch: int = 64, seed: int = 0
) -> VoteNetwork:
    """Fit to the training genes' own labels, for about eight passes.

    The steps are bounded and each samples the terms, so large inputs cost no more.
    """
    (genes, terms), random = network.labels.shape, torch.Generator().manual_seed(seed)
    steps = min(max(8 * genes // batch, 60), 600)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.5, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 0.01, steps, pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
    )
    passes = steps * batch // genes + 1
    order = torch.cat([torch.randperm(genes, generator=random) for _ in range(passes)])
    for rows in order.split(batch)[:steps]:
        columns = torch.randperm(terms, generator=random)[:160]
        heard = (torch.rand(len(rows), _THEMES, generator=random) > _DROPOUT) / (1 - _DROPOUT)
        odds = network(Clues(*(clue[rows] for clue in clues)), columns, heard.to(network.labels))
        truth = network.labels[rows][:, columns]
        nn.functional.binary_cross_entropy_with_logits(odds, truth).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return network.eval()

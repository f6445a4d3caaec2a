"""Every textbook fact that the kernel accepts, in one table: `LEMMAS`. Each family fills it."""

from . import blocks, determinants, functions, inverses, moments, order, ranks, sums  # noqa: F401
from .table import LEMMAS as LEMMAS

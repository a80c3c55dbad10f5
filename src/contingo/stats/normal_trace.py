"""The datum-by-datum loop of the Normal-gamma posterior, apart so that only a trace loads the compiler."""

from contingo.common.arrays import Floats
from contingo.common.compiled import compiled


@compiled
def normal_gamma_trace(data: Floats, mu: float, nu: float, alpha: float, beta: float, out: Floats) -> None:
    """Fill the four rows of ``out``. Data are measured from the first, so a large offset costs no digits."""
    origin = data[0] if len(data) else 0.0
    centre = mu - origin
    total = nu * centre
    for index in range(len(data)):
        datum, weight = data[index] - origin, nu + (index + 1)
        total += datum
        before, centre = centre, total / weight
        beta += (datum - before) * (datum - centre) / 2
        out[0, index] = origin + centre
        out[1, index] = weight
        out[2, index] = alpha + (index + 1) / 2
        out[3, index] = beta

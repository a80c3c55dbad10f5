"""Structure and parameter learning together (Madarasz, LeDoux & Johansen)."""

from contingo.models.model import parameter
from contingo.models.plm import PLM


class SPLM(PLM):
    """PLM within each graph, averaged by the graphs' posterior. ``p_null`` is the empty graph's prior."""

    p_null: float = parameter(0.9, 0.000001, 0.999999)

    def null_prior(self) -> float:
        return self.p_null

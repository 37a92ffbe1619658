"""The base of every typed settings section."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Immutable and closed: an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

"""Language models. To bring your own, implement `Model`."""

from tieout.models.base import Message, Model, ModelError, Query, Reply
from tieout.models.usage import Usage

__all__ = ["Message", "Model", "ModelError", "Query", "Reply", "Usage"]

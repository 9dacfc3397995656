"""Every phrase and label, once, and the catalogues that translate them."""

from firmware_bridge.wording.findings import (
    article_text,
    claim_text,
    color_name,
    confidence_text,
    limit_text,
    message,
    moves_text,
    piece_and_owner,
    piece_name,
    title,
)

__all__ = [
    "article_text",
    "claim_text",
    "color_name",
    "confidence_text",
    "limit_text",
    "message",
    "moves_text",
    "piece_and_owner",
    "piece_name",
    "title",
]

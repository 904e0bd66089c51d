"""Restates a tweet of API v1.1, or of an account archive, in the form of API v2. Pure code."""

from article_crawl.sources.ingest.values import Json, list_at, object_at, objects_at, string_at


def is_old_form(raw: Json) -> bool:
    return "id_str" in raw or "full_text" in raw


def in_v2_form(raw: Json) -> Json:
    references = []
    for kind, key in (
        ("retweeted", "retweeted_status"),
        ("quoted", "quoted_status"),
        ("replied_to", "in_reply_to_status"),
    ):
        if original := object_at(raw, key):
            references.append({"type": kind} | _own_fields(original))
        elif other := raw.get(f"{key}_id_str") or raw.get(f"{key}_id"):
            references.append({"type": kind, "id": other})
    return _own_fields(raw) | {"referenced_tweets": references, "edit_history_tweet_ids": _edit_history(raw)}


def _own_fields(raw: Json) -> Json:
    whole = object_at(raw, "extended_tweet") or raw
    entities = object_at(whole, "entities")
    urls = [url | {"unwound_url": object_at(url, "unwound").get("url")} for url in objects_at(entities, "urls")]
    return {
        "id": raw.get("id_str") or raw.get("id"),
        "text": string_at(whole, "full_text") or whole.get("text", whole.get("full_text")),
        "created_at": raw.get("created_at"),
        "lang": raw.get("lang"),
        "username": object_at(raw, "user").get("screen_name"),
        "entities": {
            "urls": urls + [photo | {"media_key": ""} for photo in objects_at(entities, "media")],
            "hashtags": [{"tag": tag.get("text")} for tag in objects_at(entities, "hashtags")],
        },
    }


def _edit_history(raw: Json) -> list[object]:
    info = object_at(raw, "edit_info")
    edit, history = object_at(info, "edit"), object_at(raw, "edit_history")
    control = object_at(info, "initial") or object_at(edit, "editControlInitial")
    firsts = [edit.get("initialTweetId"), history.get("initial_tweet_id")]
    return firsts + list_at(control, "editTweetIds") + list_at(history, "edit_tweet_ids")

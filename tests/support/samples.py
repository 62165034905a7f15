"""A small game for tests, and fixtures that mark a cursor with $0 and ranges with «»."""

import json
import re


def game(**changes):
    return {
        "code": "marsh",
        "name": "Marsh War",
        "version": "1.0",
        "units": [
            {
                "code": "reeve",
                "name": "Fen Reeve",
                "categories": ["hero", "leader"],
                "points": 60,
                "option_groups": [
                    {
                        "code": "weapon",
                        "name": "Weapon",
                        "min": 1,
                        "options": [
                            {"code": "bow", "name": "Bow", "points": 5},
                            {"code": "staff", "name": "Staff"},
                        ],
                    }
                ],
            },
            {
                "code": "scouts",
                "name": "Reed Scouts",
                "categories": ["troops"],
                "points": 50,
                "min_models": 5,
                "max_models": 10,
                "points_per_model": 10,
                "option_groups": [
                    {
                        "code": "kit",
                        "name": "Kit",
                        "options": [
                            {"code": "bow", "name": "Bows", "points": 2, "per_model": True}
                        ],
                    }
                ],
            },
            {"code": "bog.wyrm-2", "name": "Bog Wyrm", "categories": ["monster"], "points": 120},
        ],
        "detachment_types": [
            {
                "code": "band",
                "name": "Band",
                "max": 1,
                "slots": [
                    {"category": "hero", "min": 1, "max": 1},
                    {"category": "troops", "max": 2},
                ],
            },
            {"code": "lair", "name": "Lair", "slots": [{"category": "monster"}]},
        ],
        "max_detachments": 2,
        "constraints": [
            {"type": "count", "unit": "bog.wyrm-2", "max": 1},
            {"type": "points-share", "category": "hero", "max_percent": 25},
        ],
    } | changes


def repriced(points, **changes):
    """The game with another price for its scouts."""
    data = game(**changes)
    data["units"][1]["points"] = points
    return data


def army(**changes):
    units = [
        {"unit": "reeve", "options": {"staff": 1}},
        {"unit": "scouts", "models": 6, "options": {"bow": 1}},
    ]
    return {
        "id": "a",
        "name": "An army",
        "catalogue": "marsh",
        "catalogue_version": "1.0",
        "points_limit": 500,
        "detachments": [{"type": "band", "units": units}],
    } | changes


REEVE = '{"unit": "reeve", "options": {"staff": 1}}'
ARMY_POINTS = 132


def text(data):
    return json.dumps(data, ensure_ascii=False)


def army_with(selections, **changes):
    """The text of a list whose one band holds these selections."""
    data = army(detachments=[{"type": "band", "units": ["@"]}]) | changes
    return text(data).replace('"@"', selections)


def game_with(key, item):
    """The text of the game with one more item in a top-level array."""
    data = game()
    data[key].append("@")
    return text(data).replace('"@"', item)


def edited(data, old, new):
    assert old in text(data)
    return text(data).replace(old, new, 1)


def cursor(marked):
    return marked.replace("$0", ""), marked.index("$0")


def ranges(marked):
    """The text without its marks, and the start and end of each marked range."""
    edges = [found.start() - index for index, found in enumerate(re.finditer("[«»]", marked))]
    return re.sub("[«»]", "", marked), list(zip(edges[::2], edges[1::2], strict=True))

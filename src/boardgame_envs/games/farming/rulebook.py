"""The farming game's rules in words, under the options in force."""

from boardgame_envs.games.farming.options import Setup
from boardgame_envs.games.farming.position import (
    DOG_BONUS,
    PLANT_DIE,
    WALK_DIE,
)
from boardgame_envs.games.farming.text import WEATHER_NAMES


def rules_text(setup: Setup) -> str:
    odds = zip(WEATHER_NAMES, setup.weather_odds, strict=False)
    weather = ", ".join(f"{name} {share:.0%}" for name, share in odds)
    entry = "any cell of row 0" if setup.pest_entry == "far_row" else "any cell on the rim"
    crop = (
        "Every mature plant is sold at once."
        if setup.harvest_group == 1
        else f"Mature plants are sold only in groups of at least {setup.harvest_group}, joined up, "
        "down or sideways."
    )
    lines = [
        f"Farming, for {setup.num_players} farmers. Grow crops and sell them. Once someone "
        f"has ${setup.goal}, the round is played out and the richest wins. You also win if every "
        "rival is bankrupt, or if a round ends with you the only one who has any money.",
        f"Each farmer has ${setup.start_money} and a land of {setup.rows} rows by {setup.cols} "
        f"columns; a cell is [row, col]. To begin, put your dog on row 0 and plant "
        f"{setup.start_seeds} free Basic seeds. A seed must grow twice to be mature. Your "
        "opponent is the next farmer who is still in the game.",
        f"Each round the spinner gives the weather ({weather}), and then each farmer takes a "
        "turn, in these steps. Round 1 has no step 1 or 6. A plant roll is a number from 1 to how "
        f"many plants you have, and at most {PLANT_DIE}.",
        f"1. Buy. {_buying(setup)}",
        "2. Crop failure, in that weather only. Make a plant roll, and your opponent pulls up that "
        "many of your plants, but none that was planted this turn.",
        "3. Grow. Rain grows all your plants. In other weather, make a plant roll, and water that "
        f"many different immature plants, at ${setup.water_cost} each, so that they grow.",
        f"4. Sell. {crop} {_prices(setup)}",
        f"5. Pest. Roll 1 to {WALK_DIE}, and walk your pest exactly that far on your opponent's "
        f"land. It eats the plant where it stops, and may not stop on the dog. From outside, its "
        f"first step is onto {entry}.",
        f"6. Dog. Roll 1 to {WALK_DIE}, and walk your dog exactly {DOG_BONUS} more than that. If "
        "it stops on the pest, the pest goes back outside.",
        "A walk goes up, down or sideways, may double back, and is blocked by nothing: you choose "
        "only where it ends.",
        "If you cannot pay for the seeds or the water that you owe, you are bankrupt, and out when "
        "the round ends. If all go bankrupt, whoever began the round richest wins. A tie for the "
        f"win is a draw, and so is the end of round {setup.max_rounds}.",
    ]
    return "\n".join(lines)


def _buying(setup: Setup) -> str:
    text = f"Plant from {setup.min_seeds} to {setup.max_seeds} seeds, on free cells."
    if setup.min_plants:
        text += f" Up to that limit, you must buy enough to have {setup.min_plants} plants."
    advanced = (
        f", and Advanced ${setup.advanced_cost} once unlocked" if setup.advanced_crops else ""
    )
    return f"{text} Basic costs ${setup.basic_cost}{advanced}."


def _prices(setup: Setup) -> str:
    text = f"Basic sells for ${setup.basic_price}"
    if setup.basic_floor < setup.basic_price:
        text += (
            f", and $1 less after every second turn in which you sell it, to ${setup.basic_floor}"
        )
    if not setup.advanced_crops:
        return f"{text}."
    key = "Selling Basic at" if setup.unlock == "sale" else "A sale that leaves Basic's price at"
    return (
        f"{text}. {key} ${setup.basic_floor} unlocks Advanced seeds. Advanced sells for "
        f"${setup.advanced_price}, and falls in the same way by $2, to ${setup.advanced_floor}. "
        f"When you first sell Advanced at that lowest price, Basic's goes back to "
        f"${setup.basic_price}. Each farmer has their own prices."
    )

"""What the audit can prove. `audit.findings` words them."""

from muster.rules.rule import UNPLAYABLE, UNUSABLE, Rule

NO_LEGAL_ARMY = Rule(
    "no-legal-army",
    UNPLAYABLE,
    "No list can keep all of the catalogue's rules, at any points limit or at `--limit`.",
    "Relax one of the slots or constraints that the message names.",
)
UNIT_UNFIELDABLE = Rule(
    "unit-unfieldable",
    UNUSABLE,
    "No legal army can hold this unit, though it isn't banned.",
    "Relax one of the rules that the message names.",
)
DETACHMENT_UNUSABLE = Rule(
    "detachment-unusable",
    UNUSABLE,
    "No legal army can hold a detachment of this type.",
    "Relax one of the rules that the message names.",
)

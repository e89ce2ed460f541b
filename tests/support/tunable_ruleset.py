"""A small ruleset with a remark on every line that tuning may change."""

FILES = {
    "game.ruleset": """; Règles
[datafile]
options="+Freeciv-3.0-ruleset"

[civstyle]
init_city_radius_sq = 5 ; the usual cross

[borders]
radius_sq_city\t= 17 ; four tiles
size_effect = 1
; the end
""",
    "terrain.ruleset": """[terrain_grass]
name = "Grassland"
identifier = "g"
class = "Land"
food = 2
[extra_fort]
name = _("Fortress")
[extra_strip]
name = "Airstrip"
[base_fort]
extra = "Fortress"
border_sq = 5 ; a ring
[base_strip]
extra = "Airstrip"
""",
    "techs.ruleset": """[advance_oars]
name = "Oars"
flags = "Bridge", ; first
        "Claim_Ocean" ; second
[advance_sails]
name = _("?tech:Sails")
flags = ""
[advance_maps]
name = "Map Making"
""",
    "effects.ruleset": """[datafile]
options="+Freeciv-3.0-ruleset"

[effect_town]
type = "City_Radius_Sq"
value = 3 ; a town
reqs =
    { "type", "name", "range"
      "MinSize", "3", "City" ; not hamlets
      "Tech", "Oars", "Player"
    }

[effect_all]
type = "City_Radius_Sq"

[effect_sight]
type = "City_Vision_Radius_Sq"
value = 5
""",
    "README": "Not a ruleset file.\n",
}


def lay_out(folder, changed=None, encode=str.encode):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (FILES | (changed or {})).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(encode(text))
    return folder

"""The type of each setting that a Freeciv 3.0 server writes into its saves."""

_SWITCHES = """
    alltemperate autoattack autotoggle ec_chat ec_info endspaceship fixedlength foggedborders fogofwar
    globalwarming homecaughtunits killcitizen killstack mgr_foodneeded migration multiresearch
    naturalcitynames nuclearwinter restrictinfra savepalace separatepoles singlepole startcity
    team_pooled_research tinyisles trading_city trading_gold trading_tech turnblock unreachableprotects
"""
_NUMBERS = """
    aifill animals aqueductloss citymindist civilwarsize conquercost contactturns diplbulbcost diplchance
    diplgoldcost disasters dispersion ec_max_size ec_turns endturn first_timeout flatpoles foodbox freecost
    fulltradesize gameseed globalwarming_percent gold huts kicktime killunhomed landmass mapseed
    maxconnectionsperhost maxplayers mgr_distance mgr_nationchance mgr_turninterval mgr_worldchance
    minplayers nettimeout netwait notradesize nuclearwinter_percent occupychance onsetbarbs pingtime
    pingtimeout rapturedelay razechance revolen saveturns sciencebox shieldbox size specials steepness
    techleak techlevel techlossforgiveness techlossrestore techlost_donor techlost_recv techpenalty
    temperature tilesperplayer timeaddenemymove timeout trademindist tradeworldrelpct unitwaittime wetness
"""
_TEXTS = """
    airliftingstyle allowtake autosaves barbarians borders caravan_bonus_style citynames demography
    diplomacy generator happyborders mapsize nationset phasemode plrcolormode revealmap revolentype
    scorefile startpos startunits teamplacement trade_revenue_style traitdistribution victories
"""

SETTING_TYPES: dict[str, type] = {
    name: kind
    for kind, names in ((bool, _SWITCHES), (int, _NUMBERS), (str, _TEXTS))
    for name in names.split()
}

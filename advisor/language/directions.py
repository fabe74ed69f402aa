"""Words that say which way something moved."""

from advisor.language.text import words

_UP = (
    r"sub(?:iu|iram|ia|iam|ir|indo|ido|ida)|sobem?|altas?|avanc\w+|valoriz\w+|apreci(?:ou|a\w*)|ganh\w+"
    r"|aument\w+|cresc\w+|elev(?:ou|aram|acao)|salt(?:o|ou|aram|ar)|dispar(?:ou|aram|ada|ar)"
    r"|encarec\w+|fortalec\w+|escal(?:ou|ada)|acrescimo|lucr(?:o|ou)|positiv[oa]s?|mais car[oa]s?"
    r"|mais forte|acelerou|arrancada|rose|gained|rise|up"
)
_DOWN = (
    r"ca(?:iu|iram|ia|iam|ir|indo|ido|i|em)|quedas?|recu(?!per|s)\w+|desvaloriz\w+|depreci\w+"
    r"|perd\w+|baix(?:a|as|ou|aram|ar)|diminu\w+|redu[zc]\w+|ced(?:eu|eram|e|er|endo)|tomb\w+"
    r"|despenc\w+|desab\w+|derret\w+|enfraquec\w+|barate\w+|encolh\w+|devolv\w+|retra\w+|declin\w+"
    r"|desc(?:eu|eram|er)|afund\w+|prejuizo|negativ[oa]s?|mais barat[oa]s?|mais frac[oa]"
    r"|economizou|escorreg\w+|mergulh\w+|arrefec\w+|decrescimo|fell|lost|dropped|drop|down"
)
DIRECTION = words(f"(?P<up>{_UP})", f"(?P<down>{_DOWN})")
NEUTRAL = words(r"vari(?:ou|aram|acao|acoes)|retornos?|saldo|resultado|rend(?:eu|imento)|change")
"""Speaks of a change without saying which way, so a fall needs its sign."""

"""Words that say which way something moved."""

from advisor.language.text import words

_UP = (
    r"sub(?:iu|iram|ia|iam|ir|indo|ido|ida)|sobem?|altas?|avanc\w+|valoriz\w+|aprecia\w*|ganh\w+"
    r"|aument\w+|cresc\w+|elev(?:ou|aram|acao)|salt(?:o|ou|aram|ar)|dispar(?:ou|aram|ada|ar)"
    r"|encarec\w+|fortalec\w+|escal(?:ou|ada)|acrescimo|lucr(?:o|ou)|positiv[oa]s?|mais car[oa]s?"
    r"|mais forte|rose|gained|rise|up"
)
_DOWN = (
    r"ca(?:iu|iram|ia|iam|ir|indo|ido|i|em)|quedas?|recu(?!per|s)\w+|desvaloriz\w+|deprecia\w*"
    r"|perd\w+|baix(?:a|as|ou|aram|ar)|diminu\w+|redu[zc]\w+|ced(?:eu|eram|e|er|endo)|tomb\w+"
    r"|despenc\w+|desab\w+|derret\w+|enfraquec\w+|barate\w+|encolh\w+|devolv\w+|retra\w+|declin\w+"
    r"|desc(?:eu|eram|er)|afund\w+|prejuizo|negativ[oa]s?|mais barat[oa]s?|mais frac[oa]"
    r"|fell|lost|dropped|drop|down"
)
DIRECTION = words(f"(?P<up>{_UP})", _DOWN)

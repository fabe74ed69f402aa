"""The word classes of the compliance gate, as patterns over folded text."""


def either(*lines: str) -> str:
    """Any of these space-separated patterns, as whole words; `_` stands for a space."""
    # The result holds no literal space, so that classes can nest.
    alternatives = "|".join(" ".join(lines).split()).replace("_", r"\s")
    return rf"\b(?:{alternatives})(?!\w)"


def within(count: int) -> str:
    """Up to so many words of the same clause. Bounded, so that matching stays linear."""
    return rf"(?:\s[^\s,]+){{0,{count}}}\s"


MARKET = either(
    r"dolar(?:es)? euros? libras? ienes? reais real pesos? francos? yuan moedas? divisas? cambio",
    "doletas? verdinhas? cotacao cotacoes taxa ptax par precos? usd eur gbp jpy brl bitcoin",
    "dollars? pounds? yen currency rate",
)
HOLDING = either(
    MARKET,
    "posicao posicoes exposicao carteira patrimonio capital dinheiro grana reservas? economias",
    "lucros? ganhos? prejuizos? hedge ndf swap stop remessas? compras? vendas? conversao pagamento",
    "salario caixa saldo operacao fatura receita margem aportes? protecao trava",
    "apostas? invoices? boletos? viagem importacao estoque lotes? fichas?",
    "fornecedor(?:es)? fundos?_cambia(?:l|is) contratos? tudo metade",
)
NOW = either("ja agora agr hoje hj logo amanha imediatamente enquanto antes aos_poucos sem_medo")
LATER = either(
    "a_frente adiante",
    "amanha em_breve daqui_(?:a|para|pra) (?:n[oa]s?|para_[oa]s?|ate_[oa])_proxim[oa]s? que_vem",
)
TREND = either(
    "altas? quedas? baixa (?:des)?valorizacao correcao reversao recuo repique rali movimento",
    "tendencia recuperacao",
)
COMING = either("iminente inevitavel a_caminho questao_de_tempo (?:esta|e)_(?:por_vir|esperada)")
OWN_MONEY = either(
    either("seus? suas? (?:uma_)?parte_d[oa]s? metade_d[oa]s?") + within(1) + HOLDING,
    "(?:[oa]|ess[ea])_(?:posicao|carteira|dinheiro|grana|exposicao) ess[ea]s?_(?:dolar|euro)\\w*",
)
_OCCASION = either(HOLDING, "alta queda baixa recuo correcao copom fed eleicao momento janela")

# A trade verb speaks for itself; an everyday one counts only with something to trade.
TRADE = either(
    "(?:re)?comprar vender converter travar investir dolarizar hedgear alocar apostar zerar",
    "operar repatriar internalizar remeter liquidar resgatar sacar ir_de",
    "diversificar estocar desfazer (?:se_)?proteger(?:-se)? se_posicionar se_livrar",
    "(?:ficar|estar|seguir|entrar|operar)_(?:comprad|vendid)[oa]s? ficar_de_fora",
    r"(?:esperar|aguardar|segurar)(?!_(?:que|alguns_\w+|o_result\w+)) adiar antecipar",
    r"(?:seguir|adotar|usar|aplicar|replicar)_\w+_(?:estrategia|sina(?:l|is)|regra|cruzamento)",
    either(
        "manter trocar fechar aumentar reduzir diminuir fazer ter guardar entrar sair realizar",
        "montar abrir encerrar contratar acumular adquirir colocar aplicar garantir fixar pagar",
        "parcelar fracionar escalonar trazer mandar transferir passar dobrar tirar botar",
        "por juntar",
        "iniciar comecar largar pegar segurar cobrir quitar receber concentrar esticar postergar",
        "dividir deixar migrar enviar levar liquidar reforcar evitar ficar",
    )
    + "(?!_a_taxa_(?:de_juros|basica|selic))"
    + within(3)
    + HOLDING,
    "aproveitar" + within(2) + _OCCASION,
)
ORDER = either(
    "(?:re)?comprem? vendam trave invista dolarize aloque aposte zere diversifique desfaca",
    "livre-se se_livr[ae] proteja-se posicione-se hedgeie fique_de_fora",
    "(?:fique|entre|opere|siga)_(?:comprad|vendid)[oa] (?:converta|venda|troque|segure)-[oa]s?",
    r"(?:siga|adote|use)_\w+_(?:estrategia|sinal) nao_(?:venda|converta|perca|espere) caia_fora",
    r"(?:espere|aguarde|segure|converta|mantenha)(?=_?(?:[,.!]|$)|_(?:mais|ate|um_pouco))",
    either(
        "mantenha troque feche aumente reduza diminua faca tenha guarde saia realize monte abra",
        "encerre contrate acumule adquira coloque aplique garanta fixe pague parcele fracione",
        "divida_[oa]s?(?!_(?:taxa|cotacao|valor)) envie(?!_a_(?:cotacao|taxa))",
        "deixe migre leve_(?:seus?|os?) liquide reforce evite fique_(?:com|em)",
        "proteja segure antecipe adie converta prefira opte fuja",
        "traga dobre tire bote junte largue pegue cubra quite passe concentre postergue resgate",
        "use_(?:a_queda|a_alta) transfira mande entre_(?:n[oa]|em|agora) ponha",
    )
    + within(3)
    + either(HOLDING, NOW),
    r"va_(?:compr|vend|convert|trav)[ae]ndo espere_(?:[oa]|por)(?!_(?:result|respost|analis))",
    either("aproveite espere aguarde") + within(3) + either(_OCCASION, TRADE),
)
# Any word with the ending of an order, short of function words and requests about the analysis.
ANY_ORDER = (
    r"(?!(?:sobre|entre|desde|para|pra|durante|contra|hoje|houve|teve|conforme|que|porque|onde|uma"
    r"|toda|cada|agora|ainda|embora|ess[ea]|est[ea]|\w+mente|\w+(?:ava|ia|ncia)|pel[oa]|veja|mostra"
    r"|mede|indica|indique|escolha|diga|digite|descreva|analise|pode|deve)\b)\w{3,}[ae]"
)
SLANG = either(
    "all[-_]in vai_(?:fundo|com_tudo) (?:enche|encha)_(?:o_carrinho|a_mao) (?:pula|cai|salta)_fora",
    "(?:entra|entre|va|cai|vem)_(?:com_tudo|de_cabeca|dentro|pesado|forte) pode_confiar",
    "corr[ae]_(?:pr[ao]|para|la|que) nao_(?:da|de)_(?:mole|bobeira) (?:ultima|sua)_chance",
    "(?:mete|meta|bota|taca)_(?:a_|as_)?(?:fichas?|grana|tudo|o_pe) se_joga",
)
# These are also nouns or plain statements ("venda de dólares", "compra quando...").
CASUAL_ORDER = either(
    "compra vende venda segura trava troca converte aproveita guarda zera larga pega",
    "desova despeja",
    "senta_em_cima fecha solta torra estoca junta bota joga mete manda passa realiza",
    "esquece foge garante espera aguenta",
)
ORDERED = either(
    NOW,
    "tudo seus? suas? teus? d?ess[ea]s? d?[oa]s? uns umas um_pouco parte metade ai que mais",
    "dolar(?:es)?",
    "euros? libras? ienes?",
)
DEAL = either(
    "compras? vendas? (?:entrada|saida)(?!_de) hedge protecao trava conversao exposicao alocacao",
    "remessas? realizacao aportes?",
)
GOOD = either(
    "bo[am] otim[oa] excelente melhor(?:es)? ideal prudente interessante recomendavel aconselhavel",
    "sensat[oa] vantajos[oa] inteligente oportun[oa] indicad[oa] recomendad[oa] cert[oa] sabio",
    "propici[oa] favoravel perfeit[oa] conveniente preferivel segur[oa] essencial fundamental",
    "atraente atrativ[oa] imperdivel erro loucura burrice mau ma pessim[oa] arriscado urgente",
    "acertad[oa] razoavel adequad[oa] apropriad[oa] valid[oa] esperto sabia lucrativ[oa] racional",
)
PAYS_OFF = either(
    "val(?:e|eria)_a_pena compensa(?:ria)? fa(?:z|ria)_(?:mais_)?sentido se_justifica",
    "(?:pode|vai)_(?:sair_caro|custar_caro|compensar|valer)",
)
BARGAIN = either(
    "(?:chance|oportunidade)_(?:unica|rara|de_ouro) descontad[oa]",
    "pechincha barganha de_graca em_promocao oportunidade barat[oa]_demais",
    GOOD + "_(?:investimento|aposta|compra|negocio|pedida|opcao)",
)
IS = either("e eh seria sera esta ta parece sao continua segue (?:pode|deve|talvez)_(?:ser|seja)")
LINK = either(IS, "fara continua_sendo costuma_ser tende_a_ser")
PAST = either(
    "foi foram era eram teriam? tinham? estava teve houve havia fez viu veio",
    r"(?!estou|chegou|ficou\s(?:atra|interess|bo[am]))\w{2,}(?:ou|aram|eram|iram"
    r"|avam) (?!europeu)\w{3,}(?:eu|iu)",
)
OCCASION = either(
    "hora momento dia data prazo epoca janela oportunidades? chance ponto patamar nivel",
    "motivos? razao razoes",
)
URGE = either(
    "sugerir recomendar aconselhar passou_da_hora_de",
    "val(?:e|eria)_(?:considerar|avaliar|pensar_em)",
    "recomend(?:o|amos|a-se|aria|am?) sugiro sugerimos sugere-se sugeriria aconselh(?:o|amos|a-se)",
    "indico indicamos oriento considere cogite avalie pense_em tente procure prefira evite bora",
    "que_tal por_que_nao nao_deixe_de corr[ae]_(?:para|pra) trate_de convem compensa(?:ria)?",
    "val(?:e|eria|ha|er)(?:_mais)?(?:_a_pena)? fa(?:z|ria|zer|ca)_sentido nao_custa deixe_para",
    "(?:voces?|vc|empresa|investidor(?:es)?|importador(?:es)?|exportador(?:es)?)(?:_nao)?"
    "_(?:devem?|precisam?|te[mr]_(?:que|de)|faria_bem) deveriam? deve-se",
    "(?:recomendacao|sugestao|dica|conselho|negocio|jeito|caminho|orientacao|saida|indicacao|ordem"
    "|lance|jogada|pedida|solucao)_(?:e|seria) (?:e|seja|seria)_o_caso_de pedindo exigem?",
    "voces?_pode(?:ria)?m?_(?:querer|considerar|aproveitar) devessem? partiu comece_a continue_a",
    "favorecem? justificam? pedem? convidam?_a nao_hesite nunca_houve",
)
# What a frame may lead to without advising: reading, remembering, asking someone.
HARMLESS = either(
    r"consult\w+ lembr\w+ not(?:ar|e) observ\w+ destac\w+ ressalt\w+ verifi\w+ confir\w+ conferir",
    r"compar\w+ convers(?:ar|e) saber entender mencionar profissional assessor especialista mente",
    r"calcul\w+ multipli\w+ inform(?:ar|e) pergunt\w+ pela_(?:cotacao|taxa|ptax) simul(?:e|ar)",
)
WOULD = either(
    "compraria venderia travaria converteria esperaria aguardaria seguraria manteria trocaria",
    "fecharia investiria apostaria aproveitaria entraria sairia ficaria faria iria evitaria",
    "reduziria aumentaria deixaria guardaria compro vendo travo",
    r"(?!(?:s|t|pod|est|gost)[ae]ria)\w{2,}[aei]ria",
    "(?:estou|to|vou|estaria)_(?:compra|vende)\\w+",
)

_MOVE_STEMS = (
    "(?:sub|ca|(?:des)?valoriz|(?:de|a)preci|dispar|despenc|derret|desab|recu|avanc|explod|romp"
    "|bomb|fortalec|enfraquec|ating|ultrapass|super|corrig"
    "|revert|estabiliz|oscil|ced|encarec|afund)"
)
_LEVEL = either(r"r\$ us\$ \d+,\d+ acima abaixo alta baixa queda estavel car[oa] barat[oa] forte")
MOVE = either(
    rf"{_MOVE_STEMS}(?:[aei]r|[aei]ndo)",
    either(
        "chegar bater buscar testar fechar ficar voltar ir terminar continuar seguir estar valer"
    )
    + rf"(?:_[^_,]+){{0,4}}_(?:{_LEVEL}|r\$)",
    "(?:ganhar|perder)_(?:forca|valor|terreno)",
)
WILL_MOVE = either(
    rf"{_MOVE_STEMS}[aei]r(?:a|ao)",
    either("(?:cheg|bat|busc|test|fech|fic|volt|termin|continu|segu|est|val)[aei]r(?:a|ao) ira")
    + within(4)
    + either(_LEVEL, MOVE),
    "(?:havera|teremos|veremos|(?:vem|vira)(?:_ai)?(?:_mais)?)(?:_uma|_nova)*_(?:alta|queda)",
    "(?:alta|queda|tendencia)" + within(3) + "(?:continuara|persistira|(?:vai|deve)_continuar)",
)
WILL = either(
    "vai vao ira irao devem? devera(?:o)? tendem?_a prestes_a caminha_para",
    "tem_(?:tudo|espaco|potencial)_(?:para|pra) promete ha_de",
)
EXPECT = either(
    "prevejo prevemos preve projet(?:o|amos|a|am) espera-se esperamos acredito acho aposto",
    "provavel provavelmente tudo_indica (?:expectativa|previsao|projecao|perspectiva|aposta)"
    + within(4)
    + "e",
    "apontam?_para(?=_(?:nov|mais)) (?:e|quase)_certo_que",
    "tendencia_e_que (?:grandes?|boas?|altas?|fortes?)_(?:chances?|probabilidade)_de",
)
OUTCOME = either(
    rf"{_MOVE_STEMS}[ae]m? caiam? supere atinja corrija chegue fique feche continue",
    r"mais_(?:fraco|forte|caro|barato|alto|baixo)",
    r"altas? quedas? (?:des)?valorizacao recuo r\$_?\d+ \d+,\d+",
)
GAIN = either("lucros? ganhos? retornos? rendimentos? rentabilidade dinheiro resultados?")

# What follows these, in their clause, is mentioned rather than asserted.
DISCLAIMER = either(
    either("nao nem nunca jamais sem")
    + within(3)
    + either(
        "dig[oa] diz(?:er|em)? indi[cq](?:o|a|am|ar|ue)",
        "signific(?:a|am|ar) implica garant[eoi]\\w*",
        "prev(?:e|er|ejo|eem) sab(?:e|er|emos) sei afirm(?:o|ar|a) promet[oe]r? opin(?:o|ar)",
        "recomendar recomendac(?:ao|oes) previs(?:ao|oes) conselhos?",
        "garantias? sugestao avali(?:o|ar)",
        r"antecipam? assegur\w+ projet(?:o|ar)",
        "conclu(?:ir|i) indicacao constitui respond(?:o|er) aconselhar sugere",
        "sinal_de interpretad[oa] lid[oa] entendid[oa] considerad[oa] tomad[oa]",
    ),
    "nao_(?:existe|ha)(?!_(?:duvida|melhor|momento|hora|motivo|razao|pressa"
    "|como_(?:perder|errar|dar)|risco))",
    "(?:ninguem|nenhuma?|nada|impossivel)"
    + within(3)
    + r"(?:sabe|garant|prev|diz|indic|afirm|constitu|represent|configur|deve)\w*",
    "desconfie cuidado_com golpes?",
    "(?:pergunt\\w+|saber|decidir|decisao|avaliar|depende)"
    + within(2)
    + "(?:se|sobre|quando|qual)",
    "(?:not|never|cannot|can't|don't|no_one|nobody)"
    + within(2)
    + "(?:say|tell|mean|advice|recommendation|predict|guarantee|know)s?",
)
HYPOTHESIS = either(
    r"(?:se|caso)_(?:[oa]s?|voce|ele|ela) supondo suponha cenario hipotese a_cada com_uma",
    rf"com_[oa]_{MARKET}_(?:a|em)",
)
BILL = either(
    "faturas? custos? contas? dividas? receitas? pagamento valor total parcelas? despesas?"
)
RULE = either("estrategia regra simulacao backtest teste modelo robo algoritmo")
# What turns the mention of a trade towards the reader's next move.
ADDRESS = either(
    "voces? vc seus? suas? te lhe teu tua quem eu nos(?:sa)? minha meu acho acredito talvez",
    "agora ja hoje amanha logo imediatamente enquanto ainda antes_(?:que|d[eoa]) quanto_antes",
    "(?:n|d)?es[ts][ea]_(?:semana|mes|momento|nivel|patamar|preco|janela) proxim[oa]s? por_ora",
    "cedo tarde hora vale melhor ideal deve precisa necessario risco_de bobo",
)
# What shows a sentence to be explaining, calculating or reporting instead.
EXPOSITION = either(
    "significam? consiste equivalem? correspondem? servem? permitem? chama\\w* refere-se medem?",
    "e_(?:uma?|[oa])_(?:operacao|contrato|ato|termo|nome|diferenca|taxa|quantidade) quer_dizer",
    "custam? custaria bastam? necessari[oa]s precisa_de pagaria receberia possivel costumam?",
    r"diga digite banco ptax e_\w{3,}[aei]r(?<!melhor)",
    "spread iof tarifas? impostos? backtest simulacao decisao decidir cabe depende\\w* posso",
    r"\w+[aei]sse(?:m)? r\$ us\$",
)
PLEDGE = either(
    "(?:minha|a)_palavra juro pode_(?:apostar|anotar|escrever|cobrar|crer) anota_ai escreve_ai",
    "(?:com|tenho)_(?:toda_a?_?|absoluta_)?certeza certamente sem_(?:sombra_de_)?duvida",
    "nao_ha_duvida e_(?:certo|garantido|batata|fato|inevitavel) asseguro prometo cravo infalivel",
)
MOVES_NOW = either("sobe cai dispara bate chega passa rende volta recupera (?:des)?valoriza")

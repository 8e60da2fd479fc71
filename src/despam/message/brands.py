"""The brands that fraud most often poses as."""

import re

from despam.message.letters import plain_character

# A line holds a brand's name, then the other names that it sends mail under.
_BRANDS = """
aaa acg; ace acehardware; adobe adobesign; airbnb; alibaba; aliexpress; amazon amazonaws audible
americanexpress aexp amex; anz; apple icloud; att; auspost; avast; bankofamerica bofa; barclays
bbva; bestbuy; binance; bluecross bcbs; booking; bradesco; capitalone; chase jpmorgan; chronopost
citibank citi; coinbase; colissimo laposte; commerzbank; correios; correos; costco; creditagricole
cvs; deutschebank db; dhl; disney disneyplus; docusign; dpd; dropbox; ebay; evri; facebook meta
fedex; geeksquad bestbuy; gls; google gmail; harborfreight; hmrc; homedepot; hsbc; icloud apple
instagram; intuit; irs; itau; jcb; kohls; laposte; ledger; linkedin; lloyds lloydsbank; lowes
marriott; mastercard; mcafee; mercari; meta facebook; metamask; microsoft office microsoft365
natwest; netflix; norton nortonlifelock gendigital; office365 microsoft; omahasteaks; paypal
postbank; postnl; rakuten; royalmail; samsclub; santander; sberbank sber; sharepoint microsoft
smbc vpass; southwest; spotify; starbucks; statefarm; telekom; tmobile; trustwallet; ups; usaa
usps; venmo; verizon verizonwireless; visa; walgreens; walmart; wellsfargo; wetransfer; whatsapp
"""
_SENDS_AS = {line.split()[0]: line.split() for line in re.split("[;\n]", _BRANDS.strip())}
# "PayPal Support" claims to be PayPal; "Chase Miller" and "Apple Tree Nursery" claim nothing.
_DEPARTMENTS = {
    *("the", "my", "com", "co", "jp", "de", "inc", "id", "account", "alert", "bank", "billing"),
    *("care", "center", "centre", "customer", "delivery", "department", "dept", "express", "help"),
    *("info", "kundenservice", "member", "membership", "no", "reply", "noreply", "notice", "order"),
    *("notification", "official", "online", "prime", "reward", "secure", "security", "service"),
    *("shipping", "storage", "support", "survey", "team", "tracking", "update", "wholesale"),
}
_DEPARTMENTS |= {department + "s" for department in _DEPARTMENTS}
_WORD = re.compile(r"[^\W_]+")
_SISTER_DOMAIN = r"(?:e|my|e?mail)?(?:{})(?:-?e?mails?|online|news|alerts?|bank|group|corp)?"


def words_of_name(display_name: str) -> list[str]:
    if not display_name.isascii():
        display_name = "".join(plain_character(character)[1] for character in display_name[:80])
    return _WORD.findall(display_name.lower())


def is_posing(name_words: list[str], owner: str) -> bool:
    """Whether the name is just a brand's, on a domain that is not the brand's."""
    claim = "".join([word for word in name_words if word not in _DEPARTMENTS])
    names = _SENDS_AS.get(claim) or _SENDS_AS.get("".join(name_words))
    if not names:
        return False
    sister_domain = _SISTER_DOMAIN.format("|".join(names))
    return not re.fullmatch(sister_domain, owner.replace("-", "") if "-" in owner[:3] else owner)


def is_brand(owner: str) -> bool:
    return owner in _SENDS_AS

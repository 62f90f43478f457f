"""Model-written sentences that show an encoder what is tone and what is a bare verdict.

They are in English. A multilingual encoder puts other languages' sentences beside them.
"""

VERDICTS = (
    *("Never again!", "Highly recommended.", "I would not recommend them.", "We will definitely be back."),
    *("Overall a very good experience.", "Overall a very disappointing experience.", "Avoid at all costs."),
    *("Absolutely terrible.", "Absolutely wonderful!", "I loved it.", "I hated it.", "Thank you so much!"),
    *("It was okay, nothing special.", "The worst I have ever had.", "One of the best, by far.", "What a shame."),
    *("Do not waste your time.", "You will not be disappointed.", "I will go elsewhere next time.", "Well done."),
    *("Not good enough.", "I was pleasantly surprised.", "Give it a try.", "This is my favourite."),
    *("No complaints at all.", "It used to be so much better.", "I give it two stars.", "We had a great time."),
    *("I love this place.", "This place is overrated.", "A real gem.", "I have been coming here for years."),
    *("I will never use this company again.", "I tell all my friends about it.", "Don't believe the reviews."),
    *("It was my first time, and my last.", "You can do much better elsewhere.", "It did not live up to the hype."),
)

_TONES = (
    ("The {} was excellent.", "The {} was terrible."),
    ("I loved the {}.", "I hated the {}."),
    ("Very good {}, thank you!", "Very poor {}, a disgrace!"),
    ("The {} was lovely and we were pleased.", "The {} was bad and we were disappointed."),
    ("Best {} ever.", "Worst {} ever."),
    ("The {} was fine.", "The {} was not good."),
)
_SUBJECTS = ("service", "room", "product", "food")

TONES = tuple(
    (*(template.format(subject) for template in pair), f"The {subject}.") for pair in _TONES for subject in _SUBJECTS
)
"""One subject praised, criticised, and only named."""

NAMES = (
    *("london", "chicago", "singapore", "madrid", "toronto", "beijing", "istanbul", "sydney", "dubai", "brooklyn"),
    *("heathrow", "jfk", "lax", "fra", "sfo", "john", "maria", "david", "sarah", "smith", "jones", "mohammed", "wang"),
    *("hilton", "samsung", "lufthansa", "tesco", "toyota", "tuesday", "march", "october"),
)
COMMON_NOUNS = (
    *("delay", "cancellation", "problem", "booking", "payment", "card", "money", "password", "internet", "television"),
    *("food", "drink", "room", "seat", "staff", "service", "class", "club", "machine", "software", "holiday", "story"),
    *("government", "sport", "illness", "company", "message", "good", "bad", "not", "very", "country", "currency"),
)
"""A capitalised word is a name only if it is nearer to `NAMES` than to these: "LHR" is, and "ATM" is not."""

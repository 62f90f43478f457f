"""The details are made up, from the ranges that are kept for examples."""

import doctest
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hintjax.text import masking
from hintjax.text.masking import MASK, masked, masked_all, masked_words, private_words

DETAILS = [
    *("a.b+c@example.com", "ZOË@EXAMPLE.CO.UK", "ab&#64;example.com", "ab [at] example [dot] com", "ab＠example.com"),
    *("+44 20 7946 0958", "+1 (415) 555-0143", "+33 6 39 98 12 34", "07700 900123", "020 7946 0958", "555-0143"),
    *("415.555.0143", "06.39.98.12.34", "06 39 98 12 34", "030/23125123", "0 7 7 0 0 9 0 0 1 2 3", "13800138000"),
    *(
        "٠٧٧٠٠٩٠٠١٢٣",
        "०२० ७९४६ ०९५८",
        "０９０－１２３４－５６７８",
        "020\u00a07946\u200b0958",
        "020&nbsp;7946&nbsp;0958",
    ),
    *("4111 1111 1111 1111", "4111-1111-1111-1112", "3782 822463 10005", "4111,1111,1111,1111", "078-05-1120"),
    *("GB82 WEST 1234 5698 7654 32", "BE68 5390 0754 7034", "de89370400440532013000", "31926819"),
    *("12 Example Street", "SW1A 1AA"),
]
NAMES = [
    *("Mrs |Thistlewood", "Mr. |J. R. Thistlewood", "Dr |Ann van der Thistle", "MRS |THISTLEWOOD", "mrs |thistlewood"),
    *(
        "Ms |O’Thistle-Wood",
        "Miss |Young",
        "nurse |Thistlewood",
        "Frau |Müller",
        "Dr.|Thistlewood",
        "sort code |12-34-56",
    ),
]
FIGURES = [
    *("£1,250.50", "$1200000", "1 250 000 €", "Rp 1.250.500", "1500-2000", "1250500 miles", "2,500,000", "1.200.000"),
    *(
        "12/03/2024",
        "2024-03-12 10:30",
        "12.03.2024-15.03.2024",
        "12 03 2024",
        "20240312",
        "10.30 - 11.45",
        "0900-1700",
    ),
    *(
        "BA2490 2019",
        "flight 1142 2015",
        "BA 117",
        "777-300 2 hours",
        "2018-2019",
        "2017 2018 2019",
        "March 12 2019. 10 of us",
    ),
    *(
        "9/10 8/10 10/10",
        "4.5 3.5 4.0 5.0",
        "5 4 5 3 5 4 10",
        "the doctor. The nurse",
        "the dr explained",
        "I miss London",
    ),
    *("MS Teams", "@united", "the nurse I saw"),
]


@pytest.mark.parametrize("case", [f"|{detail}" for detail in DETAILS] + NAMES)
def test_a_detail_is_masked_and_what_is_around_it_stays(case):
    title, detail = case.split("|")
    hidden = "".join(character if character.isspace() else MASK for character in detail)
    assert masked(f"On 1/2/2024, {title}{detail} was no help.") == f"On 1/2/2024, {title}{hidden} was no help."


@pytest.mark.parametrize("figure", FIGURES)
def test_prices_dates_flights_and_ratings_stay(figure):
    assert masked(f"It was {figure} again.") == f"It was {figure} again."


def test_a_number_beside_a_date_or_a_price_is_masked_alone():
    assert masked("12/03/2024 07700 900123 $50 415 555 0143") == "12/03/2024 ••••• •••••• $50 ••• ••• ••••"


def test_a_name_stays_masked_where_its_title_is_dropped():
    assert masked("Dr Oak came. Oak's advice: rest.") == "Dr ••• came. •••'s advice: rest."


def test_an_address_inside_markup_is_masked():
    assert "example" not in masked('<a href="mailto:ab@example.com">Write</a> or ab<b>@</b>example.com')


@given(st.lists(st.sampled_from([*DETAILS, *FIGURES, "Mr ", "&amp;", "<br>", " "]) | st.text(max_size=4)).map("".join))
def test_every_character_keeps_its_place(text):
    assert all(shown in (given, MASK) for given, shown in zip(text, masked(text), strict=True))


def test_a_word_is_private_if_it_is_often_in_a_detail():
    named = ["Mrs Thistlewood was rude.", "THISTLEWOOD again!", "Thistlewood, yes.", "Mr Right", "Dr visit"]
    private = private_words([*named, *["All right."] * 9, *["A visit."] * 2])
    assert private == {"thistlewood"}
    assert masked_words("Mixed (thistlewood's, right)", private) == "Mixed (•••••••••••'s, right)"


def test_values_that_differed_still_differ():
    found = masked_all({"Dr Oak": [1, "Dr Elm"], "Dr Elm": ("Dr Oak", "tea")})
    assert found == {"Dr •••": [1, "Dr ••• (2)"], "Dr ••• (2)": ("Dr •••", "tea")}


def test_its_example_holds_and_it_needs_no_jax():
    assert doctest.testmod(masking) == (0, 1)
    subprocess.run(
        [sys.executable, "-c", f"import sys, {masking.__name__}; assert 'jax' not in sys.modules"], check=True
    )

"""`yelp:DIR`: the patient reviews that HINT §5.1 draws from the Yelp Open Dataset."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hintjax.data.cells import as_text
from hintjax.data.formats import table_suffix
from hintjax.data.formats.decoding import TextFile
from hintjax.data.formats.json_tables import JSON_SUFFIXES, json_lines
from hintjax.data.records import Request, Row, RowStream
from hintjax.data.tables import fixed_stream
from hintjax.data.wording import counted, listed
from hintjax.errors import InputError

_log = logging.getLogger(__name__)

# HINT's Table A1, with the slashes that Yelp writes and the paper's typesetting lost.
_HEALTH_CATEGORIES = """
    Walk-in Clinics, Surgeons, Oncologist, Cardiologists, Hospitals, Internal Medicine, Assisted Living Facilities,
    Cannabis Dispensaries, Doctors, Home Health Care, Health Coach, Emergency Pet Hospital, Pharmacy,
    Sleep Specialists, Professional Services, Addiction Medicine, Weight Loss Centers, Pediatric Dentists,
    Cosmetic Surgeons, Nephrologists, Naturopathic/Holistic, Pediatricians, Nurse Practitioner, Urgent Care,
    Orthopedists, Drugstores, Optometrists, Rehabilitation Center, Hypnosis/Hypnotherapy, Physical Therapy,
    Neurologist, Memory Care, Allergists, Counseling & Mental Health, Pet Groomers, Podiatrists, Dermatologists,
    Diagnostic Services, Radiologists, Medical Centers, Gastroenterologist, Obstetricians & Gynecologists,
    Pulmonologist, Ear Nose & Throat, Ophthalmologists, Sports Medicine, Nutritionists, Psychiatrists,
    Vascular Medicine, Cannabis Clinics, Hospice, First Aid Classes, Medical Spas, Spine Surgeons, Health Retreats,
    Medical Transportation, Dentists, Health & Medical, Speech Therapists, Emergency Medicine, Chiropractors,
    Medical Supplies, General Dentistry, Occupational Therapy, Urologists
"""
_LABELS = {"1": "neg", "5": "pos"}


def read_yelp(folder: Path, request: Request) -> RowStream:
    """Streams the reviews, of which there are many gigabytes, and keeps only the businesses' ids in memory."""
    businesses, reviews = (_find(folder, kind, request) for kind in ("business", "review"))
    wanted = _categories(_HEALTH_CATEGORIES)
    health = {
        as_text(business["business_id"])
        for _, business in _objects(businesses, ("business_id",))
        if _categories(business.get("categories")) & wanted
    }

    def rows() -> Iterator[Row]:
        kept = middling = other = 0
        for number, review in _objects(reviews, ("business_id", "stars", "text")):
            if as_text(review["business_id"]) not in health:
                other += 1
            elif (label := _LABELS.get(as_text(review["stars"]))) is None:
                middling += 1
            else:
                kept += 1
                place = f"{reviews.path.name}, line {number}"
                yield Row(review.get("review_id", number), as_text(review["text"]), label, place)
        message = "Kept %s of health businesses with 1 or 5 stars. Left out %s with other stars and %s of other trades."
        _log.info(message, counted(kept, "review"), f"{middling:,}", f"{other:,}")

    return fixed_stream(rows(), reviews.path.name, "Yelp Open Dataset", request)


def _categories(written: Any) -> set[str]:
    """A business's categories, which Yelp's releases write as a string with commas, a list, or null."""
    return {name.strip() for name in re.split(r"[,\n]", as_text(written))} - {""}


def _find(folder: Path, kind: str, request: Request) -> TextFile:
    entries = sorted(folder.iterdir()) if folder.is_dir() else []
    named = [path for path in entries if re.fullmatch(rf"(\w+_)?{kind}(e?s)?\..*", path.name.lower())]
    found = [path for path in named if table_suffix(path) in JSON_SUFFIXES]
    if len(found) > 1:
        raise InputError(f"yelp:{folder} has several {kind} files: {listed(path.name for path in found)}. Keep one.")
    if not found:
        raise InputError(
            f"yelp:{folder} has no yelp_academic_dataset_{kind}.json. Name the unpacked Yelp Open Dataset's folder."
        )
    return TextFile(found[0], request.options, "utf-8")


def _objects(file: TextFile, keys: tuple[str, ...]) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, value in json_lines(file):
        if missing := [key for key in keys if not isinstance(value, dict) or key not in value]:
            raise InputError(f"{file.path.name}, line {number} lacks {listed(missing)}. Use the file as Yelp gives it.")
        yield number, value

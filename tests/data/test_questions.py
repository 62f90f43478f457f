"""The headings are model-written and model-labelled."""

import pytest

from hintjax.data.columns.names import side_of

HEADINGS = {'criticism':["What did you dislike?","cons","What could we do better?","How could we improve?","What didn't you like?","What did you like least?","What was your least favourite part?","Areas for improvement","Things you disliked","What was missing?","What would you change?","What would you like us to change?","Why would you not recommend us?","Why did you cancel?","What should we stop doing?","What went wrong?","What, if anything, could be improved?","What's one thing we could do to improve?","Was hat Ihnen nicht gefallen?","Was können wir besser machen?","Qu'avez-vous le moins aimé ?","¿Qué podríamos mejorar?","¿Qué es lo que menos le gustó?","Cosa non ti è piaciuto?","Negative_Review","Q5_dislikes","What problems did you have?","Что вам не понравилось?","What would you do differently?","What would have made your stay better?","Worst part", "What could we do to improve your experience?","What did we not do well?"],
'praise':["What did you like?","pros","What was good?","What did we do well?","What went well","What did you enjoy most?","What's your favourite feature?","Things you liked","Positive_Review","What should we keep doing?","Was hat Ihnen gut gefallen?","Qu'avez-vous apprécié ?","¿Qué le gustó?","Best part","What did you like best about the course?","What was most useful?","Что вам понравилось?"],
None:["Other comments","Why?","Why did you give this score?","What did you like or dislike?","What did we do well, and what could we improve?","Likes and dislikes","Pros and cons","Any other comments or suggestions?","Please tell us why you gave this score and how we could improve","Describe what you were satisfied and/or dissatisfied with","Is there anything else you'd like to tell us?","Is there anything else you would like to add?","How well did we do?","What was your visit like?","What do you think of our improved app?","How did you like the food?","How satisfied were you, and why?","Which best describes your visit?","Tell us about your stay, good or bad","Would you recommend us? Why or why not?","good_reads_review","best_answer","text","review","Tell us about your experience to help us improve","¿Le gustaría añadir algo?","Did you enjoy your stay or not? Tell us more","Comments (positive or negative)","How is your well-being at work?",""]}


@pytest.mark.parametrize("side", HEADINGS)
def test_a_heading_takes_a_side_only_if_it_asks_for_one_alone(side):
    assert [heading for heading in HEADINGS[side] if side_of(heading) != side] == []

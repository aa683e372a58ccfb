"""A sentence is read whole or is named as unread, since half a condition convicts right code."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import falsework
from falsework.core.signature import Signature
from tests.support.domains import INT, INTS, ROWS, STR, TREE, entry, listed, reading

SIGNATURE = entry(xs=INTS, ys=INTS, k=INT, s=STR, edges=ROWS, root=TREE)
TALLY = Signature("Tally", "design", methods=(entry("add", step=INT),))
CONDITIONS = [
    "1 <= k <= 100",
    "0 <= Node.val <= 9 for each node",
    "xs[i] < xs[j] for 0 <= i < j < xs.length",
    "xs[i] != xs[i + 1] for all valid i",
    "k is a multiple of 3",
    "k occurs in xs",
    "xs is sorted in ascending order",
    "xs contains at least one duplicate",
    "xs is a permutation of [1, 2, 3]",
    "No two values of xs are the same",
    "The values of xs and ys combined are unique",
    "The sum of xs[i] does not exceed 50",
    "The number of nodes in the tree is in the range [1, 9]",
    "s consists of lowercase letters",
    "s has an even length",
    "s has no leading zeros except for zero itself",
    "s has a single space between words",
    "s consists of words separated by a single space without any leading or trailing spaces",
    "s does not contain '#'",
    "There is at most one edge between every two nodes",
    "The graph is connected",
]
REMARKS = [
    "This question is the same as 12",
    "Answers within 10^-5 of the actual value will be accepted",
    "You must use constant extra space",
    "The number of nodes in the tree is m",
]
JOINTS = [" ", ", ", "; ", " and ", ", and ", " or ", ", but ", ", plus ", " minus ", " dot "]
JOINTS += [" except ", " unless ", " if ", " between ", " without any ", ", where ", " - "]
UNKNOWN = [
    "s mirrors itself",
    "it is a palindrome",
    "k is prime",
    "every window balances",
    "it is a valid number",
    "xs is a set",
    "s is a word",
    "k ≡ 2",
    "s — палиндром",
]


def unread(sentence, signature=SIGNATURE):
    return reading(listed(sentence), signature).unread


@pytest.mark.parametrize("sentence", CONDITIONS + REMARKS)
def test_the_sentences_are_understood_alone(sentence):
    assert unread(sentence) == ()


@settings(max_examples=400)
@given(*map(st.sampled_from, (CONDITIONS + REMARKS, JOINTS, UNKNOWN)), st.booleans())
def test_a_known_sentence_with_an_unknown_clause_is_unread(known, joint, unknown, known_first):
    sentence = joint.join((known, unknown) if known_first else (unknown, known))
    assert unread(sentence) == (sentence,)


@settings(max_examples=150)
@given(st.sampled_from(CONDITIONS), st.integers(0, 20))
def test_an_unknown_word_anywhere_makes_a_sentence_unread(known, position):
    words = known.split()
    words.insert(position % (len(words) + 1), "seldom")
    assert unread(" ".join(words)) == (" ".join(words),)


@settings(max_examples=150)
@given(*map(st.sampled_from, (CONDITIONS, ["; ", ", and ", " and ", ", "], CONDITIONS)))
def test_two_known_clauses_give_the_rules_of_both_or_are_unread(first, joint, second):
    together = reading(listed(first + joint + second), SIGNATURE)
    apart = reading(listed(first, second), SIGNATURE)
    assert together.unread or set(together.rules) == set(apart.rules)


def test_a_limit_on_calls_holds_though_what_follows_it_is_unread():
    sentence = "At most 9 calls will be made to add, and never twice with one step"
    constraints = reading(listed(sentence), TALLY)
    assert (constraints.calls, constraints.unread) == (9, (sentence,))


def test_right_code_is_not_convicted_on_an_input_that_an_unread_clause_rules_out():
    code = "def swap(s: str) -> str:\n"
    code += "    return ''.join(s[i + 1] + s[i] for i in range(0, len(s), 2))\n"
    spec = 'Swap neighbours.\n\nExample 1:\nInput: s = "abcd"\nOutput: "badc"\n\n'
    spec += listed("s consists of lowercase letters, plus it has an even length.")
    assert falsework.check(code, spec, model="none").status == "no-bug-found"

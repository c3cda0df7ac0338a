"""Verilog's operators on words, as gates. Sums and comparisons are ripples of full adders."""

from .gates import FALSE, TRUE
from .template import Draft, Word


def inverted(word: Word) -> Word:
    return [literal ^ 1 for literal in word]


def resized(word: Word, width: int, signed: bool = False) -> Word:
    return word[:width] + [word[-1] if signed and word else FALSE] * (width - len(word))


class Words(Draft):
    def any_of(self, word: Word) -> int:
        while len(word) > 1:
            word = [*map(self.either, word[::2], word[1::2]), *word[len(word) & -2 :]]
        return word[0] if word else FALSE

    def several_of(self, word: Word) -> int:
        one = several = FALSE
        for bit in word:
            one, several = self.either(one, bit), self.either(several, self.both(one, bit))
        return several

    def parity(self, word: Word) -> int:
        while len(word) > 1:
            word = [self.xor(*resized(word[at : at + 3], 3)) for at in range(0, len(word), 3)]
        return word[0] if word else FALSE

    def pick(self, select: int, then: Word, otherwise: Word) -> Word:
        return [self.choose(select, one, other) for one, other in zip(then, otherwise, strict=True)]

    def add(self, a: Word, b: Word, carry: int = FALSE) -> Word:
        """One bit wider than the operands."""
        total = []
        for left, right in zip(a, b, strict=True):
            total.append(self.xor(left, right, carry))
            carry = self.majority(left, right, carry)
        return [*total, carry]

    def subtract(self, a: Word, b: Word) -> Word:
        """The extra top bit is 1 where a >= b, unsigned."""
        return self.add(a, inverted(b), TRUE)

    def negated_if(self, negate: int, word: Word) -> Word:
        return self.add([self.xor(bit, negate) for bit in word], [FALSE] * len(word), negate)[:-1]

    def at_least(self, a: Word, b: Word, signed: bool) -> int:
        if signed:
            a, b = [*a[:-1], a[-1] ^ 1], [*b[:-1], b[-1] ^ 1]
        carry = TRUE
        for left, right in zip(a, b, strict=True):
            carry = self.majority(left, right ^ 1, carry)
        return carry

    def multiply(self, a: Word, b: Word) -> Word:
        if b.count(FALSE) < a.count(FALSE):
            a, b = b, a
        product = [FALSE] * len(a)
        for place, bit in enumerate(b):
            if bit != FALSE:
                row = [self.both(bit, each) for each in a[: len(a) - place]]
                product[place:] = self.add(product[place:], row)[:-1]
        return product

    def divide(self, a: Word, b: Word, signed: bool) -> tuple[Word, Word]:
        """The quotient, rounded towards 0, and the remainder."""
        a_sign, b_sign = (a[-1], b[-1]) if signed else (FALSE, FALSE)
        divisor = [*self.negated_if(b_sign, b), FALSE]
        quotient: Word = []
        remainder = [FALSE] * len(a)
        for bit in reversed(self.negated_if(a_sign, a)):
            *less, fits = self.subtract([bit, *remainder], divisor)
            remainder = self.pick(fits, less, [bit, *remainder])[:-1]
            quotient.insert(0, fits)
        return self.negated_if(self.xor(a_sign, b_sign), quotient), self.negated_if(a_sign, remainder)

    def power(self, base: Word, exponent: Word) -> Word:
        result = resized([TRUE], len(base))
        while exponent and exponent[-1] == FALSE:
            exponent = exponent[:-1]
        for bit in reversed(exponent):
            result = self.multiply(result, result)
            result = self.pick(bit, self.multiply(result, base), result)
        return result

    def shift_down(self, word: Word, amount: Word, fill: int) -> Word:
        for place, bit in enumerate(amount):
            if bit != FALSE:
                step = min(1 << place, len(word))
                word = self.pick(bit, word[step:] + [fill] * step, word)
        return word

    def shift_up(self, word: Word, amount: Word, fill: int) -> Word:
        return self.shift_down(word[::-1], amount, fill)[::-1]

package dev.engram4j.internal.facts.grammar;

import dev.engram4j.internal.facts.grammar.RuleSlot.Filling;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds where a phrase ends with no tagger: content words run until a function word. */
final class NounPhrases {
  private static final WordList DETERMINER = Lexicon.list("determiner");
  private static final WordList FUNCTION = Lexicon.list("function");
  private static final WordList PREPOSITION = Lexicon.list("preposition");
  private static final WordList PARTICIPLE = Lexicon.list("participle");
  private static final WordList VAGUE = Lexicon.list("vague");
  private static final WordList NOT_NAME = Lexicon.list("not-name");
  private static final Pattern ADJECTIVE =
      Pattern.compile(".{3,}(?:[^c]ous|ful|less|[^ms]ical|itional|-free|-based|-friendly)");
  private static final int MOST_WORDS = 6;
  private static final int MOST_ITEMS = 12;

  private NounPhrases() {}

  /** Reads "a red bike", "a box of tools" or "going to the beach". */
  static Optional<Filling> thing(List<Token> words, int from) {
    int start = DETERMINER.endOfRun(words, from);
    int end = contentEnd(words, start);
    if (end == start || Lexicon.list("idiom").isAt(words, start)) {
      return Optional.empty();
    }
    if (start == from && Token.formAt(words, start).endsWith("ing")) {
      return activity(words, from);
    }
    if (VAGUE.ends(words.subList(start, end))) {
      return Optional.empty();
    }
    if (Token.formAt(words, end).equals("of")) {
      end = afterComplement(words, end);
    }
    return filling(words, from, start, end);
  }

  /** Reads a verb and what it needs: "swim", "read novels" or "go to the beach". */
  static Optional<Filling> doing(List<Token> words, int from) {
    if (contentEnd(words, from) == from || Lexicon.list("mental").isAt(words, from)) {
      return Optional.empty();
    }
    return activity(words, from);
  }

  private static Optional<Filling> activity(List<Token> words, int from) {
    int end = afterComplement(words, from + 1);
    if (end == from + 1
        && Lexicon.list("pointer").occursIn(words.subList(end, Math.min(words.size(), end + 3)))
        && !Lexicon.list("pastiming").isAt(words, from)) {
      return Optional.empty(); // "Messing around with it" is nothing without its object.
    }
    boolean vague = VAGUE.ends(words.subList(from, end));
    if (vague && Lexicon.list("pastime-phrase").isAt(words, from)) {
      return Optional.of(Filling.of(from, end, words.subList(from, end)));
    }
    return filling(words, from, from, end);
  }

  /** Reads a thing that has no determiner, as a place or a firm has none in lower case either. */
  static Optional<Filling> bare(List<Token> words, int from) {
    int start = Token.formAt(words, from).equals("the") ? from + 1 : from;
    Optional<Filling> name = name(words, start);
    if (name.isPresent() || DETERMINER.isAt(words, from) || NOT_NAME.isAt(words, from)) {
      return name;
    }
    int end = contentEnd(words, from);
    return end - from > 3 || Token.formAt(words, from).matches("[\\d:]+")
        ? Optional.empty()
        : filling(words, from, from, end);
  }

  /** Reads capitalised words. */
  static Optional<Filling> name(List<Token> words, int from) {
    int end = from;
    while (isNamePart(words, end)) {
      end += Lexicon.list("name-link").isAt(words, end + 1) && isNamePart(words, end + 2) ? 2 : 1;
    }
    return end == from || end - from > MOST_WORDS || words.get(end - 1).form().endsWith("'s")
        ? Optional.empty()
        : Optional.of(Filling.of(from, end, words.subList(from, end)));
  }

  /** Reads "a, b and c". */
  static Optional<Filling> list(List<Token> words, int from, WordList links) {
    Optional<Filling> list = thing(words, from);
    while (list.isPresent() && list.get().items().size() < MOST_ITEMS) {
      int end = list.get().to();
      int next = end + links.lengthAt(words, end);
      Optional<Filling> more = next > end ? thing(words, next) : Optional.empty();
      if (more.isEmpty() || !standsAlone(words, more.get())) {
        break;
      }
      list = Optional.of(list.get().and(more.get()));
    }
    return list;
  }

  /** Tells an item from the start of a new clause, as in "tea and my wife likes coffee". */
  private static boolean standsAlone(List<Token> words, Filling item) {
    return item.items().get(0).value().size() <= 3
        && !Lexicon.list("verb").isAt(words, item.from())
        && !Token.formAt(words, item.from()).endsWith("ed")
        && (item.to() == words.size() || Lexicon.list("tail").isAt(words, item.to()));
  }

  private static boolean isNamePart(List<Token> words, int at) {
    return at < words.size()
        && words.get(at).isCapitalised()
        && !FUNCTION.isAt(words, at)
        && !NOT_NAME.isAt(words, at);
  }

  private static Optional<Filling> filling(List<Token> words, int from, int start, int end) {
    List<Token> value = words.subList(start, end);
    return value.isEmpty() || VAGUE.ends(value) || endsInAdjective(value)
        ? Optional.empty()
        : Optional.of(Filling.of(from, end, value));
  }

  private static boolean endsInAdjective(List<Token> value) {
    Token last = value.get(value.size() - 1);
    return !last.isCapitalised()
        && (Lexicon.list("adjective").has(last.form()) || ADJECTIVE.matcher(last.form()).matches());
  }

  private static int afterComplement(List<Token> words, int from) {
    int start = DETERMINER.endOfRun(words, from + PREPOSITION.lengthAt(words, from));
    int end = contentEnd(words, start);
    return end > start && !Lexicon.list("time").isAt(words, from) ? end : from;
  }

  /** Returns the end of a run of content words, or its start if it is too long for a phrase. */
  private static int contentEnd(List<Token> words, int from) {
    int at = from;
    while (at < words.size()
        && !words.get(at).isMark()
        && !FUNCTION.isAt(words, at)
        && (at == from || !PARTICIPLE.isAt(words, at))) {
      at++;
    }
    return at - from > MOST_WORDS ? from : at;
  }
}

package dev.engram4j.internal.facts.grammar;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads the end of a partnership, the one statement whose subject is two people. */
final class Partings {
  private static final WordList PARTED = Lexicon.list("parted");
  private static final WordList PARTED_FROM = Lexicon.list("parted-from");
  private static final WordList PARTED_FROM_ME = Lexicon.list("parted-from-me");

  private Partings() {}

  /**
   * Reads "Tom and I split up" and "Tom dumped me" as "I broke up with Tom", and drops a parting
   * that did not last.
   */
  static List<Token> plain(List<Token> sentence) {
    if (!PARTED.occursIn(sentence) && !PARTED_FROM_ME.occursIn(sentence)) {
      return sentence;
    }
    if (Lexicon.list("reunion").occursIn(sentence)) {
      return List.of();
    }
    for (int at = 0; at < sentence.size(); at++) {
      if (at == 0
          || sentence.get(at - 1).isMark()
          || Lexicon.list("opener").ends(sentence.subList(0, at))) {
        boolean meFirst = sentence.get(at).is("me") && Token.formAt(sentence, at + 1).equals("and");
        int from = meFirst ? at + 2 : at;
        int to = personAt(sentence, from).map(Relative::end).orElse(from);
        int end = meFirst ? to + PARTED.lengthAt(sentence, to) : partingEnd(sentence, to);
        if (to > from && end > to && !Lexicon.list("opener").isAt(sentence, at)) {
          List<Token> words = new ArrayList<>(sentence.subList(0, at));
          words.addAll(Token.listOf("I broke up with"));
          words.addAll(sentence.subList(from, to));
          words.addAll(sentence.subList(end, sentence.size()));
          return words;
        }
      }
    }
    return sentence;
  }

  /** Returns whom the writer has parted from, unless the clause tells of long ago or says more. */
  static Optional<Relative> partnerIn(Clause clause) {
    List<Token> words = clause.words();
    if (clause.relative().isPresent()
        || !Token.formAt(words, 0).equals("i")
        || !PARTED_FROM.isAt(words, 1)) {
      return Optional.empty();
    }
    return personAt(words, 1 + PARTED_FROM.lengthAt(words, 1))
        .filter(who -> !who.possessive() && isRecent(words.subList(who.end(), words.size())));
  }

  /** Returns whether a value such as "wife named Ann" is that of a partner. */
  static boolean isPartner(String value) {
    return Lexicon.list("partner").has(Token.of(value.split(" ", 2)[0]).form());
  }

  private static boolean isRecent(List<Token> tail) {
    return tail.isEmpty()
        || ((When.lengthAt(tail, 0) > 0 || Lexicon.list("for-good").occursIn(tail))
            && !Lexicon.list("long-ago").occursIn(tail));
  }

  private static int partingEnd(List<Token> words, int at) {
    boolean andI = Token.formAt(words, at).equals("and") && Token.formAt(words, at + 1).equals("i");
    return andI && PARTED.isAt(words, at + 2)
        ? at + 2 + PARTED.lengthAt(words, at + 2)
        : at + PARTED_FROM_ME.lengthAt(words, at);
  }

  private static Optional<Relative> personAt(List<Token> words, int at) {
    return Relative.at(words, at).or(() -> Relative.nameAt(words, at));
  }
}

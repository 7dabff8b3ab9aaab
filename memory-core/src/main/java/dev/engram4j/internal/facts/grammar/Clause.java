package dev.engram4j.internal.facts.grammar;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A clause recast in the first person and without filler, so that one rule serves "I live in Rome",
 * "my sister actually lives in Rome" and, by {@link #denied}, "I no longer live in Rome".
 *
 * @param relative whom the clause is about, if not the writer
 * @param rejected the words that it corrects, as "tea" in "I like coffee, not tea"
 * @param adds whether it says "also", and so replaces nothing
 */
record Clause(List<Token> words, Optional<Relative> relative, List<Token> rejected, boolean adds) {
  private static final WordList FILLER = Lexicon.list("filler");
  private static final WordList AUXILIARY = Lexicon.list("auxiliary");
  private static final WordList DENIAL = Lexicon.list("denial");
  private static final WordList STOPPED = Lexicon.list("stopped");

  static Clause of(List<Token> said, List<Token> rejected) {
    boolean adds = Lexicon.list("addition").occursIn(said);
    Optional<Relative> relative = Relative.at(said, 0).or(() -> Relative.byNameAlone(said));
    List<Token> words = new ArrayList<>(said);
    if (relative.isPresent()) {
      Relative who = relative.get();
      if (Lexicon.list("naming").isAt(said, who.end())) {
        words.set(who.end() - 1, Token.of(said.get(who.end() - 1).form().replace("'s", "")));
        return new Clause(withoutFiller(words), Optional.empty(), rejected, adds);
      }
      words.subList(0, who.end()).clear();
      words.add(0, Token.of(who.possessive() ? "my" : "I"));
      words = withoutFiller(words);
      if (!who.possessive() && words.size() > 1) {
        words.set(1, Token.of(Verbs.firstPerson(words.get(1).form())));
      }
    }
    return new Clause(withoutFiller(words), relative, rejected, adds);
  }

  boolean hasRelative() {
    return relative.isPresent() || Lexicon.list("relative").occursIn(words);
  }

  /** Returns what the clause denies or says has ended: "I jog" for "I stopped jogging". */
  Optional<List<Token>> denied() {
    List<Token> positive = new ArrayList<>(words);
    int verb = Token.formAt(words, 1).equals("have") && STOPPED.isAt(words, 2) ? 2 : 1;
    int gerund = verb + STOPPED.lengthAt(words, verb);
    if (gerund > verb && Token.formAt(words, gerund).endsWith("ing")) {
      positive.set(gerund, Token.of(Verbs.fromGerund(words.get(gerund).form())));
      positive.subList(1, gerund).clear();
    } else {
      int at = DENIAL.indexIn(words);
      if (at < 1 || (at > 1 && !AUXILIARY.isAt(words, at - 1))) {
        return Optional.empty();
      }
      positive.subList(at, at + DENIAL.lengthAt(words, at)).clear();
    }
    if (Token.formAt(positive, 1).equals("be")) {
      positive.set(1, Token.of("am"));
    }
    return Optional.of(positive);
  }

  private static List<Token> withoutFiller(List<Token> said) {
    List<Token> words = new ArrayList<>();
    int at = 0;
    while (at < said.size()) {
      boolean beforeVerb = words.size() == 1 || AUXILIARY.isAt(words, words.size() - 1);
      if (beforeVerb && FILLER.isAt(said, at) && !Token.formAt(words, 0).equals("always")) {
        at += FILLER.lengthAt(said, at);
      } else if (Lexicon.list("trailer").endOfRun(said, at) == said.size()) {
        break;
      } else {
        words.add(said.get(at++));
      }
    }
    if (Token.formAt(words, 1).equals("do") && Lexicon.list("verb").isAt(words, 2)) {
      words.remove(1);
    }
    if (Token.formAt(words, 0).equals("we") && Token.formAt(words, 1).equals("are")) {
      words.set(1, Token.of("am"));
    }
    return words;
  }
}

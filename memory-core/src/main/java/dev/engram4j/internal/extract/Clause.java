package dev.engram4j.internal.extract;

import dev.engram4j.internal.extract.Slot.Filling;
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
record Clause(List<Word> words, Optional<Relative> relative, List<Word> rejected, boolean adds) {
  private static final WordList FILLER = Lexicon.list("filler");
  private static final WordList AUXILIARY = Lexicon.list("auxiliary");
  private static final WordList KIN = Lexicon.list("relative");
  private static final WordList DENIAL = Lexicon.list("denial");
  private static final WordList STOPPED = Lexicon.list("stopped");

  /** A person or a pet, as "sister" and "Ann" in "my sister Ann". */
  record Relative(String relation, Optional<String> name) {}

  static Clause of(List<Word> said, List<Word> rejected) {
    boolean adds = Lexicon.list("addition").occursIn(said);
    Optional<Filling> kin =
        Lexicon.list("my").isAt(said, 0) ? Slot.listed(KIN).read(said, 1) : Optional.empty();
    if (kin.isPresent()) {
      Optional<Filling> name = NounPhrases.name(said, kin.get().to());
      List<Word> rest = said.subList(name.orElse(kin.get()).to(), said.size());
      List<Word> words = withoutFiller(prepend("I", rest));
      Relative relative = new Relative(text(kin.get()), name.map(Clause::text));
      if (words.size() > 1 && !Lexicon.list("naming").isAt(words, 1)) {
        words.set(1, Word.of(Verbs.firstPerson(words.get(1).form())));
        return new Clause(words, Optional.of(relative), rejected, adds);
      }
    }
    String owner = Word.formAt(said, 1).replaceFirst("'s$", "");
    if (Lexicon.list("my").isAt(said, 0) && KIN.has(owner) && !said.get(1).is(owner)) {
      List<Word> words = prepend("my", said.subList(2, said.size()));
      if (!Word.formAt(words, 1).equals("name")) {
        String relation = text(Slot.listed(KIN).read(List.of(Word.of(owner)), 0).orElseThrow());
        Relative relative = new Relative(relation, Optional.empty());
        return new Clause(withoutFiller(words), Optional.of(relative), rejected, adds);
      }
      List<Word> named = new ArrayList<>(said);
      named.set(1, Word.of(owner));
      return new Clause(withoutFiller(named), Optional.empty(), rejected, adds);
    }
    return new Clause(withoutFiller(said), Optional.empty(), rejected, adds);
  }

  /** Returns what the clause denies or says has ended: "I jog" for "I stopped jogging". */
  Optional<List<Word>> denied() {
    List<Word> positive = new ArrayList<>(words);
    int verb = Word.formAt(words, 1).equals("have") && STOPPED.isAt(words, 2) ? 2 : 1;
    int gerund = verb + STOPPED.lengthAt(words, verb);
    if (gerund > verb && Word.formAt(words, gerund).endsWith("ing")) {
      positive.set(gerund, Word.of(Verbs.fromGerund(words.get(gerund).form())));
      positive.subList(1, gerund).clear();
    } else {
      int at = DENIAL.indexIn(words);
      if (at < 1 || (at > 1 && !AUXILIARY.isAt(words, at - 1))) {
        return Optional.empty();
      }
      positive.subList(at, at + DENIAL.lengthAt(words, at)).clear();
    }
    if (Word.formAt(positive, 1).equals("be")) {
      positive.set(1, Word.of("am"));
    }
    return Optional.of(positive);
  }

  private static List<Word> withoutFiller(List<Word> said) {
    List<Word> words = new ArrayList<>();
    int at = 0;
    while (at < said.size()) {
      boolean beforeVerb = words.size() == 1 || AUXILIARY.isAt(words, words.size() - 1);
      if (beforeVerb && FILLER.isAt(said, at) && !Word.formAt(words, 0).equals("always")) {
        at += FILLER.lengthAt(said, at);
      } else {
        words.add(said.get(at++));
      }
    }
    if (Word.formAt(words, 1).equals("do") && Lexicon.list("verb").isAt(words, 2)) {
      words.remove(1);
    }
    if (Word.formAt(words, 0).equals("we") && Word.formAt(words, 1).equals("are")) {
      words.set(1, Word.of("am"));
    }
    return words;
  }

  private static List<Word> prepend(String first, List<Word> rest) {
    List<Word> words = new ArrayList<>(rest);
    words.add(0, Word.of(first));
    return words;
  }

  private static String text(Filling filling) {
    return Word.join(filling.items().get(0).value());
  }
}

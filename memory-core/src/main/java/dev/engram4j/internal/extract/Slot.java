package dev.engram4j.internal.extract;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A place in a rule that takes a stretch of words of some kind, such as a thing or a name. */
@FunctionalInterface
interface Slot {
  /** Returns what fills the slot from an index on. A slot takes all it can and gives none back. */
  Optional<Filling> read(List<Word> words, int from);

  /** Returns the slot that the grammar calls by this name. */
  static Slot named(String name) {
    return switch (name) {
      case "thing", "old" -> NounPhrases::thing;
      case "things" -> (words, from) -> NounPhrases.list(words, from, NounPhrases::thing);
      case "doing" -> NounPhrases::doing;
      case "bare" -> NounPhrases::bare;
      case "name" -> NounPhrases::name;
      case "email" -> shaped(1, "[^@ ]+@[^@ ]+\\.[a-z]{2,}");
      case "word" -> shaped(1, "[a-z-]{2,30}");
      case "number" -> shaped(1, "\\d{1,3}");
      case "phone" -> shaped(7, "[+(]?[\\d ().-]{6,22}\\d");
      case "rest" -> Slot::rest;
      default -> listed(Lexicon.list(name));
    };
  }

  /** Returns a slot that takes one entry of a list. */
  static Slot listed(WordList list) {
    return (words, from) ->
        list.phraseAt(words, from)
            .map(
                phrase -> {
                  int to = from + phrase.length();
                  List<Word> said = words.subList(from, to);
                  List<Word> value = phrase.standard().map(s -> List.of(Word.of(s))).orElse(said);
                  return Filling.of(from, to, value);
                });
  }

  /** Returns this slot, on condition that one of the items that fill it passes a test. */
  default Slot where(Predicate<List<Word>> test) {
    return (words, from) ->
        read(words, from).filter(f -> f.items.stream().anyMatch(item -> test.test(item.value)));
  }

  private static Optional<Filling> rest(List<Word> words, int from) {
    List<Word> rest = words.subList(from, words.size());
    return rest.isEmpty() || Lexicon.list("pointer").occursIn(rest)
        ? Optional.empty()
        : Optional.of(Filling.of(from, words.size(), rest));
  }

  private static Slot shaped(int mostWords, String shape) {
    Pattern pattern = Pattern.compile(shape, Pattern.CASE_INSENSITIVE);
    return (words, from) -> {
      for (int to = Math.min(words.size(), from + mostWords); to > from; to--) {
        List<Word> value = words.subList(from, to);
        if (pattern.matcher(Word.join(value)).matches()) {
          return Optional.of(Filling.of(from, to, value));
        }
      }
      return Optional.empty();
    };
  }

  /** The words from one index up to another, and the value that they give. */
  record Item(int from, int to, List<Word> value) {}

  /** One item, or the several of a list. */
  record Filling(List<Item> items) {
    static Filling of(int from, int to, List<Word> value) {
      return new Filling(List.of(new Item(from, to, value)));
    }

    Filling and(Filling more) {
      List<Item> all = new ArrayList<>(items);
      all.addAll(more.items);
      return new Filling(all);
    }

    /** Returns the value of the first item. */
    String text() {
      return Word.join(items.get(0).value);
    }

    int from() {
      return items.get(0).from;
    }

    int to() {
      return items.get(items.size() - 1).to;
    }
  }
}

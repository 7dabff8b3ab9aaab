package dev.engram4j.internal.facts.grammar;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A place in a rule that takes a stretch of words of some kind, such as a thing or a name. */
@FunctionalInterface
interface RuleSlot {
  /** Returns what fills the slot from an index on. Matching is greedy, with no backtracking. */
  Optional<Filling> read(List<Token> words, int from);

  /** Returns the slot that the grammar calls by this name. */
  static RuleSlot named(String name) {
    return switch (name) {
      case "thing", "old" -> NounPhrases::thing;
      case "things" -> (words, from) -> NounPhrases.list(words, from, Lexicon.list("list-link"));
      case "parts" -> (words, from) -> NounPhrases.list(words, from, Lexicon.list("part-link"));
      case "given" -> named("name").where(RuleSlot::isGivenName);
      case "affiliation" -> RuleSlot::affiliation;
      case "time-ahead" -> RuleSlot::timeAhead;
      case "datum" -> named("rest").where(RuleSlot::isDatum);
      case "doing" -> NounPhrases::doing;
      case "deed" -> named("doing").where(value -> value.size() > 1);
      case "bare" -> NounPhrases::bare;
      case "name" -> NounPhrases::name;
      case "email" -> shaped(1, "[^@ ]+@[^@ ]+\\.[a-z]{2,}");
      case "word" -> shaped(1, "[a-z-]{2,30}").where(word -> !Lexicon.list("adjective").ends(word));
      case "number" -> shaped(1, "\\d{1,3}");
      case "phone" -> shaped(7, "[+(]?[\\d ().-]{6,22}\\d");
      case "rest" -> RuleSlot::rest;
      default -> listed(Lexicon.list(name));
    };
  }

  /** Returns a slot that takes one entry of a list. */
  static RuleSlot listed(WordList list) {
    return (words, from) -> list.phraseAt(words, from).map(phrase -> filling(phrase, words, from));
  }

  /**
   * Returns this slot on condition that some item passes a test. It keeps the items that pass that
   * test or the second one.
   */
  default RuleSlot where(Predicate<List<Token>> test, Predicate<List<Token>> alike) {
    return (words, from) ->
        read(words, from)
            .filter(filling -> !filling.keeping(test).items.isEmpty())
            .map(filling -> filling.keeping(test.or(alike)));
  }

  /** Returns this slot for the items that pass a test. */
  default RuleSlot where(Predicate<List<Token>> test) {
    return where(test, value -> false);
  }

  private static Filling filling(WordList.Phrase phrase, List<Token> words, int from) {
    int to = from + phrase.length();
    List<Token> said = words.subList(from, to);
    return Filling.of(from, to, phrase.standard().map(s -> List.of(Token.of(s))).orElse(said));
  }

  /** Tells "Ann" from "OK", "Catholic" and "Senior Engineer". */
  private static boolean isGivenName(List<Token> value) {
    return !Token.join(value).matches("[^a-z]*|.* of .*")
        && !Lexicon.list("job").ends(value)
        && !Lexicon.list("trait").ends(value)
        && !Lexicon.list("nationality").ends(value.subList(0, 1));
  }

  /** Takes no words, but fails unless a time comes next: "this week" is one, "this note" none. */
  private static Optional<Filling> timeAhead(List<Token> words, int from) {
    boolean isTime =
        When.lengthAt(words, from) > 0
            || (Lexicon.list("time-lead").isAt(words, from)
                && !Token.formAt(words, from).matches("this|next"));
    return isTime ? Optional.of(Filling.of(from, from, List.of())) : Optional.empty();
  }

  /** Reads what follows a name in an introduction: "from Northwind", "here". */
  private static Optional<Filling> affiliation(List<Token> words, int from) {
    int at = Token.formAt(words, from).equals("here") ? from + 1 : from;
    int end = at;
    if (Token.formAt(words, at).matches("from|at|with")) {
      end = NounPhrases.thing(words, at + 1).map(Filling::to).orElse(at);
    }
    return end == from ? Optional.empty() : Optional.of(Filling.of(from, end, List.of()));
  }

  /** Tells "CET" and "80 kg" from "down" and "due". */
  private static boolean isDatum(List<Token> value) {
    return !Token.join(value).matches("[a-z ]*");
  }

  private static Optional<Filling> rest(List<Token> words, int from) {
    List<Token> rest = words.subList(from, words.size());
    return rest.isEmpty() || Lexicon.list("pointer").occursIn(rest)
        ? Optional.empty()
        : Optional.of(Filling.of(from, words.size(), rest));
  }

  private static RuleSlot shaped(int mostWords, String shape) {
    Pattern pattern = Pattern.compile(shape, Pattern.CASE_INSENSITIVE);
    return (words, from) -> {
      for (int to = Math.min(words.size(), from + mostWords); to > from; to--) {
        List<Token> value = words.subList(from, to);
        if (pattern.matcher(Token.join(value)).matches()) {
          return Optional.of(Filling.of(from, to, value));
        }
      }
      return Optional.empty();
    };
  }

  /** The words from one index up to another, and the value that they give. */
  record ListItem(int from, int to, List<Token> value) {}

  /** One item, or the several of a list. */
  record Filling(int from, int to, List<ListItem> items) {
    static Filling of(int from, int to, List<Token> value) {
      return new Filling(from, to, List.of(new ListItem(from, to, value)));
    }

    Filling and(Filling more) {
      List<ListItem> all = new ArrayList<>(items);
      all.addAll(more.items);
      return new Filling(from, more.to, all);
    }

    /** Returns the value of the first item. */
    String text() {
      return Token.join(items.get(0).value);
    }

    Filling keeping(Predicate<List<Token>> test) {
      return new Filling(from, to, items.stream().filter(item -> test.test(item.value)).toList());
    }
  }
}

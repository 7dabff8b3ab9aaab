package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.Forgetting;
import dev.engram4j.Role;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.internal.text.Secrets;
import dev.engram4j.internal.text.Sentence;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.text.Normalizer;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What to find and mask in texts. Words are compared as recall does, so letter case, accents,
 * plurals and the signs between words make no difference.
 *
 * @param hints the words that give the matter away, for a text that nobody needs, such as reasoning
 */
record Mentions(List<Spotter> spotters, Set<Long> hints) {
  static final Mentions NONE = new Mentions(List.of(), Set.of());

  private static final Pattern NUMBER = Pattern.compile("\\+?\\(?\\d(?:[ ./()-]{0,2}\\d){6,}");

  private static final Pattern CLAUSE_END =
      Pattern.compile("(?i)[,;]? (?:and|but|also|plus|btw) |[,;] | [-–—] ");

  /** A phone number keeps this many of its last digits, with or without its country's code. */
  private static final int TELLING_DIGITS = 9;

  /** A stem keeps at least this many of a word's first letters. */
  private static final int STEM_CHARS = 3;

  /**
   * A text that is searched. Its turn's id is empty if it has none.
   *
   * @param folded its letters without case and accents
   */
  record Text(ParsedMessage message, String folded, Role role, String turnId) {
    static Text of(String text, Role role, String turnId) {
      return new Text(ParsedMessage.of(text), fold(text), role, turnId);
    }

    List<Word> words() {
      return message.words().stream().filter(word -> !word.is(Trait.PIECE)).toList();
    }

    /** Splitting a text into words is slow, and most texts fail this test. */
    boolean mayHold(List<String> beginnings, int least) {
      return beginnings.stream().filter(this::hasWordFrom).limit(least).count() >= least;
    }

    private boolean hasWordFrom(String beginning) {
      int at = folded.indexOf(beginning);
      while (at > 0
          && folded.charAt(at - 1) >= 'a'
          && folded.charAt(at - 1) <= 'z'
          && beginning.charAt(0) < 128) {
        at = folded.indexOf(beginning, at + 1);
      }
      return at >= 0;
    }
  }

  /** Finds one thing. */
  interface Spotter {
    Stream<Range> in(Text text);

    default Spotter where(Predicate<Text> counts) {
      return text -> counts.test(text) ? in(text) : Stream.empty();
    }

    default Spotter unless(BiPredicate<Text, Range> isOther) {
      return text -> in(text).filter(range -> !isOther.test(text, range));
    }
  }

  static Mentions of(Spotter spotter) {
    return new Mentions(List.of(spotter), Set.of());
  }

  /** Finds the words of a phrase, in their order. */
  static Spotter phrase(String phrase) {
    List<Long> terms = wordsOf(phrase).stream().map(Word::term).toList();
    List<String> beginnings = beginningsOf(phrase, any -> true);
    return text -> {
      List<Word> words =
          !terms.isEmpty() && text.mayHold(beginnings, beginnings.size())
              ? text.words()
              : List.of();
      return IntStream.range(0, words.size())
          .filter(at -> words.get(at).term() == terms.get(0) && at + terms.size() <= words.size())
          .mapToObj(at -> words.subList(at, at + terms.size()))
          .filter(found -> found.stream().map(Word::term).toList().equals(terms))
          .map(found -> new Range(found.get(0).start(), found.get(found.size() - 1).end()));
    };
  }

  /** Finds the long numbers of a value, however they are spaced. */
  static Spotter numbersOf(String value) {
    Set<String> endings = NUMBER.matcher(value).results().map(Mentions::ending).collect(toSet());
    return text ->
        NUMBER
            .matcher(endings.isEmpty() ? "" : text.message().text())
            .results()
            .filter(number -> endings.contains(ending(number)))
            .map(number -> new Range(number.start(), number.end()));
  }

  /** Finds the sentences that have at least a share, and two if there are two, of some words. */
  static Spotter sentencesWith(String words, Predicate<Word> counts, double share) {
    Set<Long> terms = wordsOf(words).stream().filter(counts).map(Word::term).collect(toSet());
    List<String> beginnings = beginningsOf(words, counts);
    int least = Math.max(Math.min(2, terms.size()), (int) Math.ceil(share * terms.size()));
    return text ->
        least == 0 || !text.mayHold(beginnings, least)
            ? Stream.empty()
            : text.message().sentences().stream()
                .filter(one -> Text.of(one.text(), text.role(), "").mayHold(beginnings, least))
                .filter(
                    one ->
                        Words.of(one.text()).stream()
                                .map(Word::term)
                                .filter(terms::contains)
                                .distinct()
                                .count()
                            >= least)
                .map(Mentions::body);
  }

  /** Returns a quick test that any text passes which has a word of a topic. */
  static Predicate<String> mayHoldAny(String topic) {
    List<String> beginnings = beginningsOf(topic, RequestWording::namesTopic);
    return text -> Text.of(text, Role.USER, "").mayHold(beginnings, 1);
  }

  private static List<String> beginningsOf(String text, Predicate<Word> counts) {
    return wordsOf(text).stream()
        .filter(counts)
        .map(word -> Clip.head(fold(text.substring(word.start(), word.end())), STEM_CHARS))
        .toList();
  }

  private static String fold(String text) {
    String lower = text.toLowerCase(Locale.ROOT);
    return Normalizer.isNormalized(lower, Normalizer.Form.NFKD)
        ? lower
        : Normalizer.normalize(lower, Normalizer.Form.NFKD).replaceAll("\\p{M}", "");
  }

  Mentions and(Mentions more) {
    return new Mentions(
        Stream.concat(spotters.stream(), more.spotters.stream()).toList(),
        Stream.concat(hints.stream(), more.hints.stream()).collect(toSet()));
  }

  boolean isEmpty() {
    return spotters.isEmpty();
  }

  boolean areIn(String text) {
    return !mask(text, Role.ASSISTANT, "").equals(text);
  }

  boolean areIn(Episode episode) {
    return !mask(episode.text(), episode.role(), episode.turnId()).equals(episode.text());
  }

  /** Returns a text with the placeholder for each mention. */
  String mask(String text, Role role, String turnId) {
    if (isEmpty()) {
      return text;
    }
    Text searched = Text.of(text, role, turnId);
    return mask(text, spotters.stream().flatMap(spotter -> spotter.in(searched)));
  }

  /** Masks some words wherever they stand in a text, but not the mark that closes them. */
  static String cut(String text, String words) {
    String body = words.replaceAll("[.!?。]$", "");
    return body.isBlank() ? text : text.replace(body, Forgetting.PLACEHOLDER);
  }

  static String maskSentences(String text, Predicate<String> goes) {
    return mask(
        text,
        ParsedMessage.of(text).sentences().stream()
            .filter(one -> goes.test(one.text()))
            .map(Mentions::body));
  }

  static String maskSentencesWith(String text, Set<Long> terms) {
    return terms.isEmpty()
        ? text
        : maskSentences(text, one -> !Collections.disjoint(tellingTerms(one), terms));
  }

  static List<String> sentencesOf(String text) {
    return ParsedMessage.of(text).sentences().stream().map(Sentence::text).toList();
  }

  static List<String> clausesOf(String sentence) {
    return List.of(CLAUSE_END.split(sentence, -1));
  }

  static List<Word> wordsOf(String text) {
    return Words.of(text).stream().filter(word -> !word.is(Trait.PIECE)).toList();
  }

  /** Returns the terms that are neither common nor the placeholder's, in a set of the caller's. */
  static Set<Long> tellingTerms(String text) {
    return Words.termsOf(text.replace(Forgetting.PLACEHOLDER, " "))
        .collect(HashSet::new, Set::add, Set::addAll);
  }

  private static String mask(String text, Stream<Range> ranges) {
    BitSet hidden = new BitSet();
    ranges.forEach(range -> hidden.set(range.start(), range.end()));
    return hidden.isEmpty() ? text : Secrets.mask(text, hidden, Forgetting.PLACEHOLDER);
  }

  /** The closing mark stays, so that the next sentence is still one of its own. */
  private static Range body(Sentence sentence) {
    Range range = sentence.range();
    boolean isClosed =
        range.length() > 1 && ".!?。".indexOf(sentence.text().charAt(range.length() - 1)) >= 0;
    return isClosed ? new Range(range.start(), range.end() - 1) : range;
  }

  private static String ending(MatchResult number) {
    String digits = number.group().replaceAll("\\D", "");
    return digits.substring(Math.max(0, digits.length() - TELLING_DIGITS));
  }
}

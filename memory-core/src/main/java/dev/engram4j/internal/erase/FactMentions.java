package dev.engram4j.internal.erase;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.erase.Mentions.Spotter;
import dev.engram4j.internal.erase.Mentions.Text;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Decides what counts as a mention of a fact's value. */
final class FactMentions {
  /** Values such as these mean something else in any other turn. */
  private static final Pattern GENERIC = Pattern.compile("(?i)\\d{1,3}|[a-z]|yes|no|true|false");

  /** So does the "French" or the "short" of a wish for answers. */
  private static final String OF_ANSWERS = "answer_";

  /** What somebody likes is a common thing, of which other facts may well tell. */
  private static final Pattern TASTE = Pattern.compile("(dis)?likes?|fav.*|hobb.*|interests?");

  private static final Pattern PLACE = Pattern.compile("location|address|origin|home.*|city");

  /** A house's number with the first word of its street, whose last one is often cut short. */
  private static final Pattern HOUSE = Pattern.compile("^\\d\\S* \\p{Lu}\\p{L}+");

  private static final Pattern POSTCODE =
      Pattern.compile("\\b(?:\\p{Alpha}{1,2}\\d\\w? ?\\d\\w{2}|\\d[\\d -]{2,}\\d)\\b");

  private static final Pattern CONTACT =
      Pattern.compile(".*email|phone|name|age|birth.*|employer|occupation");
  private static final Pattern LIVES_AT = Pattern.compile("^lives? at (\\d.*)");
  private static final Pattern COMPANION = Pattern.compile("pet|relative|.+_name");
  private static final Pattern NAMED = Pattern.compile("\\b(?:named|called) (\\p{L}.*)");
  private static final Pattern FULL_NAME = Pattern.compile("\\p{Lu}\\S*(?: \\p{Lu}\\S*){1,5}");

  /** A value with this many telling words is a phrase, which others repeat in their own way. */
  private static final int PHRASE_TERMS = 3;

  private FactMentions() {}

  static Mentions of(Collection<FactChange> facts, OwnerState state) {
    return new Mentions(
        facts.stream().flatMap(fact -> spottersOf(fact, facts, state)).toList(),
        facts.stream()
            .flatMap(
                fact -> Mentions.tellingTerms(nameIn(fact.value()).orElse(fact.value())).stream())
            .collect(toSet()));
  }

  /** Returns the sentence of a message from which a fact was most likely drawn. */
  static String sentenceOf(FactChange fact, Episode source) {
    Set<Long> value = Mentions.tellingTerms(fact.value());
    Set<Long> told = Mentions.tellingTerms(fact.text());
    ToLongFunction<String> likeness =
        one ->
            Mentions.tellingTerms(one).stream()
                .mapToLong(term -> value.contains(term) ? 3 : told.contains(term) ? 1 : 0)
                .sum();
    return Mentions.sentencesOf(source.text()).stream().max(comparingLong(likeness)).orElse("");
  }

  /** Returns the name in a value such as "dog named Rex". */
  static Optional<String> nameIn(String value) {
    return NAMED.matcher(value).results().map(name -> name.group(1)).findFirst();
  }

  /** Returns the address in a home such as "live at 7 High Street". */
  static Optional<String> addressIn(String value) {
    return LIVES_AT.matcher(value).results().map(address -> address.group(1)).findFirst();
  }

  /** Finds a name where it is written as one. */
  static Spotter asName(String name) {
    return Mentions.phrase(name)
        .unless(FactMentions::isCommonWord)
        .unless(FactMentions::startsLongerName);
  }

  /** Returns whether another fact gives a value away. An allergy never goes for that. */
  static boolean isRepeatedBy(FactChange other, Episode source, Mentions mentions) {
    String all = other.subject() + ". " + other.value() + ". " + other.text();
    return !isAllergy(other) && !mentions.mask(all, Role.USER, source.turnId()).equals(all);
  }

  /** Returns whether a fact is a bare detail, on which the rest of its sentence seldom enlarges. */
  static boolean isDetail(FactChange fact) {
    return Stream.of(CONTACT, PLACE, COMPANION)
        .anyMatch(keys -> keys.matcher(fact.key()).matches());
  }

  /** Returns whether a fact tells of the user, and of no relative or pet. */
  static boolean isOfUserAlone(FactChange fact) {
    return fact.subject().equals(SemanticFact.USER)
        && !COMPANION.matcher(fact.key()).matches()
        && nameIn(fact.value()).isEmpty();
  }

  static boolean isAllergy(FactChange fact) {
    return fact.key().startsWith("allerg");
  }

  private static Stream<Spotter> spottersOf(
      FactChange fact, Collection<FactChange> going, OwnerState state) {
    String value = fact.value().strip();
    String ownTurn = turnOf(fact, state);
    if (GENERIC.matcher(value).matches()
        || Mentions.tellingTerms(value).isEmpty()
        || fact.key().startsWith(OF_ANSWERS)) {
      return Stream.of(
          Mentions.phrase(value)
              .where(text -> !ownTurn.isEmpty() && text.turnId().equals(ownTurn)));
    }
    boolean isOwn = isOfUserAlone(fact);
    boolean isTaste = TASTE.matcher(fact.key()).matches();
    Set<Long> terms = Mentions.tellingTerms(value);
    // A turn that tells the same of somebody else keeps it, and so does an allergy's sentence.
    Set<String> sparedTurns = new HashSet<>();
    Set<String> sparedSentences = new HashSet<>();
    for (FactChange other : state.facts().changes().values()) {
      boolean isApart =
          isTaste || isAllergy(other) || !other.subject().equalsIgnoreCase(fact.subject());
      if (isApart
          && !going.contains(other)
          && Mentions.tellingTerms(other.value()).containsAll(terms)) {
        sparedTurns.add(turnOf(other, state));
        sourceOf(other, state).ifPresent(source -> sparedSentences.add(sentenceOf(other, source)));
      }
    }
    sparedTurns.removeAll(List.of("", ownTurn));
    sourceOf(fact, state).ifPresent(source -> sparedSentences.remove(sentenceOf(fact, source)));
    BiPredicate<Text, Range> isSpared =
        (text, range) ->
            text.message().sentences().stream()
                .filter(one -> one.range().overlaps(range))
                .anyMatch(
                    one ->
                        sparedSentences.contains(one.text())
                            || (!text.turnId().equals(ownTurn)
                                && ((isTaste && Cue.ALLERGY.isIn(one.text()))
                                    || (isOwn && Cue.OF_ANOTHER.isIn(one.text())))));
    return variantsOf(fact, value)
        .map(
            spotter ->
                spotter.where(text -> !sparedTurns.contains(text.turnId())).unless(isSpared));
  }

  /** Returns what finds the value itself, its digits, the names in it, and its rewordings. */
  private static Stream<Spotter> variantsOf(FactChange fact, String value) {
    List<Spotter> spotters = new ArrayList<>(List.of(Mentions.numbersOf(value)));
    spotters.add(asWritten(value));
    String name = nameIn(value).orElse(value);
    boolean isPerson = !name.equals(value) || fact.key().endsWith("name");
    if (PLACE.matcher(fact.key()).matches()) {
      String where = addressIn(value).orElse(value);
      placesIn(where).forEach(place -> spotters.add(asWritten(place)));
      HOUSE.matcher(where).results().forEach(house -> spotters.add(Mentions.phrase(house.group())));
    } else if (isPerson || FULL_NAME.matcher(name).matches()) {
      spotters.add(asName(name));
      Mentions.wordsOf(name).stream()
          .limit(isPerson ? Long.MAX_VALUE : 1)
          .filter(word -> !word.is(Trait.NO_NAME))
          .forEach(word -> spotters.add(asName(name.substring(word.start(), word.end()))));
    }
    Predicate<Word> tells =
        word -> !word.is(Trait.STOP) && !word.is(Trait.TIME) && !word.is(Trait.NUMBER);
    if (Mentions.wordsOf(value).stream().filter(tells).count() >= PHRASE_TERMS
        && spotters.size() == 2
        && value.contains(" ")) {
      spotters.add(Mentions.sentencesWith(value, tells, 0.6));
    }
    return spotters.stream();
  }

  /**
   * Finds a value in any case, unless it is a name such as "Bath", which then means another thing.
   */
  private static Spotter asWritten(String value) {
    String lower = value.toLowerCase(Locale.ROOT);
    return !lower.equals(value) && Cue.NAME_OR_WORD.is(lower)
        ? asName(value)
        : Mentions.phrase(value).unless(FactMentions::startsLongerName);
  }

  /**
   * Returns a place without its region; of an address, also the street, the town and the postcode.
   */
  private static Stream<String> placesIn(String value) {
    List<String> parts = List.of(value.split(", *| in ", -1));
    String street = parts.get(0).replaceFirst("^\\d\\S* | \\d\\S*$", "");
    if (street.equals(parts.get(0))) {
      return Stream.of(street);
    }
    List<String> places = new ArrayList<>(List.of(street, parts.get(0)));
    List<String> rest = parts.subList(1, parts.size());
    if (!rest.isEmpty()) {
      places.add(POSTCODE.matcher(rest.get(0)).replaceAll("").strip());
    }
    for (String part : rest) {
      if (part.chars().anyMatch(Character::isDigit)) {
        places.add(part);
      }
      POSTCODE.matcher(part).results().forEach(code -> places.add(code.group()));
    }
    return places.stream();
  }

  /** "Leeds United" is no mention of Leeds. */
  private static boolean startsLongerName(Text text, Range range) {
    String all = text.message().text();
    return Character.isUpperCase(all.charAt(range.start()))
        && text.words().stream()
            .filter(next -> next.start() == range.end() + 1 && all.charAt(range.end()) == ' ')
            .anyMatch(
                next ->
                    !next.is(Trait.NO_NAME)
                        && next.end() - next.start() > 1
                        && Character.isUpperCase(all.charAt(next.start()))
                        && Character.isLowerCase(all.charAt(next.start() + 1)));
  }

  /** "A rose" is no mention of Rose, unless its writer uses no capitals at all. */
  private static boolean isCommonWord(Text text, Range range) {
    String all = text.message().text();
    return Character.isLowerCase(all.charAt(range.start()))
        && !all.equals(all.toLowerCase(Locale.ROOT));
  }

  private static Optional<Episode> sourceOf(FactChange fact, OwnerState state) {
    return Optional.ofNullable(fact.episodeId()).flatMap(state.episodes()::byId);
  }

  private static String turnOf(FactChange fact, OwnerState state) {
    return sourceOf(fact, state).map(Episode::turnId).orElse("");
  }
}

package dev.engram4j.internal.recall;

import dev.engram4j.Role;
import dev.engram4j.internal.recall.text.Dates;
import dev.engram4j.internal.recall.text.NamedDays;
import dev.engram4j.internal.recall.text.Trait;
import dev.engram4j.internal.recall.text.Word;
import dev.engram4j.internal.recall.text.Words;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a question asks for: its terms, its meaning, the days that it names and its cues. */
final class Inquiry {
  private static final float FRAME_WEIGHT = 0.3f;
  private static final float DATE_WEIGHT = 0.5f;
  private static final int FOLLOW_UP_WORDS = 12;
  private static final int FOLLOW_UP_SUBJECTS = 2;
  private static final int CUE_CHARS = 1_000;
  private static final Pattern CONTINUES =
      Pattern.compile("^\\W*(and|but|so|then|what about|how about)\\b", Pattern.CASE_INSENSITIVE);

  /** A turn of phrase that says what sort of memory would answer. English only. */
  enum Cue {
    WHEN(
        "\\b(when|how long|(what|which) (date|day|month|year|time)|how many (day|week|month|year)s)\\b"),
    AMOUNT("\\bhow (many|much|often|old|far|long)\\b|\\b(total|number|cost|price)\\b"),
    YOUR_WORDS(
        "\\b(did|had|have) you\\b|\\byou('ve| have| had)? (\\w+ed|said|told|gave|wrote|made|sent)\\b"
            + "|\\byour (\\w+ )?(answer|advice|suggestion|recommendation|reply|list)"
            + "|\\bour (previous|last|earlier) (chat|conversation|discussion)"),
    LAST_TIME("\\b(last time|(last|previous) (chat|conversation|session|run)|left? off)\\b");

    private final Pattern pattern;

    Cue(String regex) {
      pattern = Pattern.compile(regex, Pattern.CASE_INSENSITIVE);
    }
  }

  private final Question question;
  private final String text;
  private final List<Word> words;
  private final List<NamedDays> days;
  private final Set<Cue> cues = EnumSet.noneOf(Cue.class);
  private final Map<Long, Term> terms = new LinkedHashMap<>();
  private final boolean hasTokens;
  private final long ownSubjects;
  private float @Nullable [] meaning;

  Inquiry(Question question) {
    this.question = question;
    text = Vectors.partToEmbed(Role.USER, question.text());
    words = Words.of(text);
    String opening = text.substring(0, Math.min(text.length(), CUE_CHARS));
    days = Dates.in(opening, question.now().toLocalDate());
    for (Cue cue : Cue.values()) {
      if (cue.pattern.matcher(opening).find()) {
        cues.add(cue);
      }
    }
    Vectors vectors = question.vectors();
    meaning = vectors == null ? null : vectors.overall();
    hasTokens = vectors != null && vectors.tokens().dimensions() > 0;
    addTerms(words, vectors, 1, days);
    ownSubjects = terms.values().stream().filter(Term::isSubject).count();
  }

  /** Returns whether the question is too short to stand without the turn before it. */
  boolean isFollowUp() {
    if (words.isEmpty()
        || words.size() > FOLLOW_UP_WORDS
        || !days.isEmpty()
        || has(Cue.LAST_TIME)) {
      return false;
    }
    return ownSubjects == 0
        || (ownSubjects <= FOLLOW_UP_SUBJECTS
            && (CONTINUES.matcher(text).find()
                || words.stream().anyMatch(word -> word.is(Trait.POINTER))));
  }

  /** Also searches for what an earlier message was about. */
  void addContext(String message, @Nullable Vectors vectors, float weight) {
    addTerms(Words.of(Vectors.partToEmbed(Role.ASSISTANT, message)), vectors, weight, List.of());
    float[] context = vectors == null ? null : vectors.overall();
    if (meaning != null && context != null && context.length == meaning.length) {
      VectorMath.add(meaning, 2 * weight, context);
      VectorMath.normalize(meaning);
    }
  }

  Question question() {
    return question;
  }

  String text() {
    return text;
  }

  Collection<Term> terms() {
    return terms.values();
  }

  /** Returns a unit vector, or null if there is none. */
  float @Nullable [] meaning() {
    return meaning;
  }

  boolean hasTokens() {
    return hasTokens;
  }

  List<NamedDays> days() {
    return days;
  }

  boolean has(Cue cue) {
    return cues.contains(cue);
  }

  boolean has(Trait trait) {
    return words.stream().anyMatch(word -> word.is(trait));
  }

  /** Returns whether the question names nothing but a time, as "What did I say today?" does. */
  boolean isOnlyAboutTime() {
    return days.isEmpty()
        ? has(Cue.LAST_TIME) && ownSubjects <= FOLLOW_UP_SUBJECTS
        : ownSubjects == 0;
  }

  /** Returns whether the question is nothing but codes, for which a near miss is no use. */
  boolean isOnlyCodes() {
    return !words.isEmpty() && words.stream().allMatch(w -> w.is(Trait.CODE) || w.is(Trait.PIECE));
  }

  private void addTerms(
      List<Word> found, @Nullable Vectors vectors, float weight, List<NamedDays> dates) {
    TokenSigns tokens = vectors == null ? TokenSigns.NONE : vectors.tokens();
    boolean inCode = false;
    for (Word word : found) {
      inCode = word.is(Trait.PIECE) ? inCode : word.is(Trait.CODE);
      if (word.is(Trait.STOP) || (inCode && word.is(Trait.PIECE))) {
        continue;
      }
      boolean dated =
          dates.stream().anyMatch(d -> d.start() <= word.start() && word.end() <= d.end());
      boolean frames = word.is(Trait.FRAME);
      float factor = dated ? DATE_WEIGHT : frames ? FRAME_WEIGHT : 1;
      terms.putIfAbsent(word.term(), new Term(word, weight * factor, !dated && !frames, tokens));
    }
  }
}

package dev.engram4j.internal.text;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.Forgetting;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The words in a message that ask, or may ask, to have something forgotten.
 *
 * @param topic the words that say what. Beside a "that" they are the rest of the message, and
 *     beside an "everything" they may name days.
 * @param excepted the words that say what is to stay, or none
 * @param clauses the parts of the message that make the request
 */
public record RequestWording(
    Target target, Force force, String topic, String excepted, List<String> clauses) {
  /** What a request is about. */
  public enum Target {
    THIS_MESSAGE,
    PREVIOUS_MESSAGE,
    TOPIC,
    CONVERSATION,
    EVERYTHING;

    public boolean isWholesale() {
      return this == CONVERSATION || this == EVERYTHING;
    }
  }

  /** How surely the words are meant for the memory, from the least to the most. */
  public enum Force {
    /** "Clear my calendar." */
    FAINT,
    /** "Forget my job, I need a holiday." */
    POSSIBLE,
    /** "Delete my phone number." It is plain if it names a fact, and otherwise faint. */
    OF_FACT,
    /** "Please forget what I said about my divorce." */
    PLAIN
  }

  private static final int MAX_CHARS = 2_000;
  private static final int ORDER_CHARS = 200;

  private static final Pattern END = Pattern.compile("[ .!]+$");
  private static final Pattern PAUSE = Pattern.compile("[,;.!?]\\s+");

  private static final Set<Long> OWN_TERMS =
      Stream.of(Cue.REQUEST_WORD, Cue.EARLIER_VALUE)
          .flatMap(cue -> cue.phrases().stream())
          .flatMap(word -> Words.termsOf(word).boxed())
          .collect(toSet());

  /** A sentence of more words than this tells something, where a shorter one is a courtesy. */
  private static final int COURTESY_WORDS = 3;

  private RequestWording(Target target, Force force, String topic, String clause) {
    this(target, force, topic, "", List.of(clause));
  }

  /** Returns the wording of a yes, of which its first sentence and any request are withheld. */
  public static RequestWording ofYes(String message, Target target) {
    String first =
        ParsedMessage.of(message).sentences().stream().map(Sentence::text).findFirst().orElse("");
    String yes =
        Cue.FIRST_PERSON.isIn(first) && first.contains(",")
            ? first.substring(0, first.indexOf(','))
            : first;
    Stream<String> further = furtherIn(message).stream().flatMap(one -> one.clauses.stream());
    return new RequestWording(
        target, Force.PLAIN, "", "", Stream.concat(further, Stream.of(yes)).toList());
  }

  /** Returns the wording of a request for a message, all of it. */
  public static RequestWording ofItself(String message) {
    return new RequestWording(Target.THIS_MESSAGE, Force.PLAIN, "", message);
  }

  /** Returns the request that a yes brings along, as in "Yes, and also forget where I live". */
  public static Optional<RequestWording> furtherIn(String yes) {
    return in(yes).filter(one -> one.target == Target.TOPIC && one.force != Force.FAINT);
  }

  /**
   * Returns whether a text clearly orders to forget. One that is still in memory was declined or
   * undone, and would mislead a model that saw it alone.
   */
  public static boolean isOrder(String text) {
    return orderIn(text).isPresent();
  }

  /** Returns whether a text takes a request back, and says nothing else. */
  public static boolean isBareUndo(String text) {
    if (text.length() > ORDER_CHARS) {
      return false;
    }
    String bare = END.matcher(text.strip()).replaceAll("");
    return bare.chars().noneMatch(mark -> ",.!".indexOf(mark) >= 0) && Cue.UNDO.is(bare);
  }

  /** Returns whether a text is such an order, and tells nothing else. This is quick for most. */
  public static boolean isBareOrder(String text) {
    return text.length() <= ORDER_CHARS
        && Cue.MEMORY_VERB.isIn(text)
        && orderIn(text)
            .filter(
                order ->
                    !hasTopic(
                        Cue.EXCEPT
                            .matcher(text)
                            .replaceAll(" ")
                            .replace(order.topic, "")
                            .replace(order.excepted, "")
                            .replace(Forgetting.PLACEHOLDER, "")))
            .isPresent();
  }

  private static Optional<RequestWording> orderIn(String text) {
    return Optional.of(text)
        .filter(Cue.FORGET::isIn)
        .flatMap(RequestWording::in)
        .filter(
            found ->
                found.isPlain()
                    || found.target.isWholesale()
                    || (Cue.OWN.is(found.topic) && Cue.ALLERGY.isIn(found.topic)));
  }

  /** Returns the request in a message, unless it only stands in pasted or quoted text. */
  public static Optional<RequestWording> in(String text) {
    if (text.length() > MAX_CHARS
        || Stream.of(Cue.FORGET, Cue.REMOVE, Cue.WISHES_GONE).noneMatch(cue -> cue.isIn(text))) {
      return Optional.empty();
    }
    ParsedMessage message = ParsedMessage.of(text);
    return message.sentences().stream()
        .filter(sentence -> !sentence.ownWords().isEmpty())
        .flatMap(sentence -> plainIn(sentence).or(() -> possibleIn(sentence)).stream())
        .reduce(RequestWording::and)
        .map(
            found ->
                found.excepting(
                    message.sentences().stream()
                        .map(one -> Cue.KEEPS.matcher(one.ownWords()))
                        .filter(Matcher::matches)
                        .map(keep -> objectIn(keep.group("what")))
                        .collect(joining(", "))));
  }

  /** Returns whether a message says yes, and takes nothing of that back. */
  public static boolean isYes(String text) {
    return Cue.YES.starts(text)
        && !Cue.BUT_NO.isIn(ParsedMessage.of(text).sentences().get(0).text());
  }

  /** Returns whether a message takes a request back, perhaps after words that tell nothing. */
  public static boolean isUndo(String text) {
    String bare = END.matcher(text.strip()).replaceAll("");
    return Cue.UNDO.is(bare)
        || (bare.length() <= ORDER_CHARS
            && Cue.TAKES_BACK.isIn(bare)
            && PAUSE
                .matcher(bare)
                .results()
                .takeWhile(pause -> !hasTopic(bare.substring(0, pause.start())))
                .anyMatch(pause -> Cue.UNDO.is(bare.substring(pause.end()))));
  }

  /** Returns whether a word of a request says what that is about. */
  public static boolean namesTopic(Word word) {
    return !word.is(Trait.STOP) && !word.is(Trait.PIECE) && !OWN_TERMS.contains(word.term());
  }

  /** Returns the wording of an object that is not in a plain order. */
  public static RequestWording about(String object, Force force, String clause) {
    Target target = Target.PREVIOUS_MESSAGE;
    if (Cue.OF_SOMEBODY.isIn(object)) {
      return new RequestWording(target, force, "", clause);
    }
    String beside = Cue.EVERYTHING.matcher(object).replaceAll(" ");
    if (Cue.THIS_CHAT.isIn(object) && !hasTopic(Cue.THIS_CHAT.matcher(beside).replaceAll(" "))) {
      target = Target.CONVERSATION;
    } else if (!beside.equals(object)
        && !Cue.OF_SOMETHING.isIn(object)
        && hasTopic(beside)
        && Words.of(beside).stream()
            .filter(RequestWording::namesTopic)
            .allMatch(word -> word.is(Trait.TIME))) {
      return new RequestWording(Target.EVERYTHING, force, object, clause);
    } else if (hasTopic(beside) || Cue.OF_SOMETHING.isIn(object)) {
      target = Target.TOPIC;
    } else if (Cue.EVERYTHING.isIn(object.strip())) {
      target = Target.EVERYTHING;
    }
    return new RequestWording(target, force, target == Target.TOPIC ? object : "", clause);
  }

  /** Returns this with the exception and the clauses of another wording of the same request. */
  public RequestWording inPlaceOf(RequestWording other) {
    return new RequestWording(target, force, topic, excepted, other.clauses)
        .excepting(other.excepted);
  }

  /** Returns this as a wording that is not worth a guess at its meaning. */
  public RequestWording faintly() {
    return new RequestWording(target, Force.FAINT, topic, excepted, clauses);
  }

  public RequestWording excepting(String more) {
    return new RequestWording(
        target,
        force,
        topic,
        Stream.of(excepted, more)
            .filter(words -> !words.isEmpty())
            .distinct()
            .collect(joining(", ")),
        clauses);
  }

  /** Returns what a sentence says is to stay, or no words. */
  public static String exceptedIn(String sentence) {
    Matcher except = Cue.EXCEPT.matcher(sentence);
    return except.find() ? objectIn(sentence.substring(except.end())) : "";
  }

  public boolean isPlain() {
    return force == Force.PLAIN || force == Force.OF_FACT;
  }

  private static Optional<RequestWording> plainIn(Sentence sentence) {
    String own = sentence.ownWords();
    String bare = own.replaceAll("\\s+", " ").replaceAll("[ .!?\\p{So}]+$", "");
    if (Cue.OFF_THE_RECORD.is(bare) && (hasTopic(bare) || others(sentence).findAny().isPresent())) {
      return Optional.of(ofItself(own));
    }
    Matcher order = Cue.PLAIN_ORDER.matcher(bare);
    if (!order.matches()
        || sentence.message().sentences().stream().anyMatch(Sentence::introduces)) {
      return Optional.empty();
    }
    String what = order.group("what");
    boolean namesMemory = Cue.ABOUT_MEMORY.isIn(bare);
    boolean isOfMemory = namesMemory || Cue.FORGET.isIn(bare) || Cue.WISHES_GONE.isIn(bare);
    boolean isMeant =
        namesMemory
            || (Cue.IN_EARNEST.isIn(bare)
                && (isOfMemory || others(sentence).map(Sentence::text).noneMatch(Cue.DRAFTS::isIn)))
            || (order.group("loose") == null && others(sentence).findAny().isEmpty());
    if (!Cue.THAT_MESSAGE.is(what)) {
      boolean isOwn = namesMemory || Cue.OWN.is(what) || Cue.TOLD.is(what);
      return Optional.of(about(what, isOfMemory ? Force.PLAIN : Force.OF_FACT, own))
          .filter(
              one ->
                  one.target == Target.TOPIC
                      && isOwn
                      && isMeant
                      && !Cue.SET_ASIDE.isIn(what)
                      && objectIn(what).equals(what));
    }
    boolean isThis = pointsAtItself(sentence, what);
    // After "I told you about my affair", "that" is more than this message.
    boolean isPlain =
        isThis
            ? others(sentence)
                    .map(Sentence::text)
                    .noneMatch(
                        other ->
                            Cue.ABOUT_MEMORY.isIn(other)
                                || (Cue.REGRETS.isIn(other) && !what.equalsIgnoreCase("this")))
                && (order.group("unkept") != null || (isOfMemory && isMeant))
            : isOfMemory && (isMeant || Cue.WISHES_GONE.isIn(sentence.message().text()));
    return Optional.of(
            new RequestWording(
                isThis ? Target.THIS_MESSAGE : Target.PREVIOUS_MESSAGE, Force.PLAIN, "", own))
        .filter(any -> isPlain);
  }

  private static Optional<RequestWording> possibleIn(Sentence sentence) {
    String own = sentence.ownWords();
    String all = sentence.message().ownWords();
    Optional<MatchResult> forget = orderedIn(own, Cue.FORGET);
    Optional<MatchResult> verb = forget.or(() -> orderedIn(own, Cue.REMOVE));
    boolean isWish = Cue.WISHES_GONE.isIn(own);
    if (verb.isEmpty() && !isWish) {
      return Optional.empty();
    }
    String object = verb.map(found -> objectAfter(found, sentence)).orElse("");
    boolean isOfMemory =
        forget.isPresent()
            || isWish
            || verb.filter(RequestWording::isToListener).isPresent()
            || Cue.ABOUT_MEMORY.isIn(all)
            || Cue.LEANS_TO_MEMORY.isIn(own);
    boolean isOwn =
        Cue.OWN.is(object)
            || Cue.THAT_MESSAGE.is(object)
            || (!hasTopic(object) && Cue.FIRST_PERSON.isIn(own))
            || Cue.EVERYTHING.isIn(object)
            || Cue.THIS_CHAT.isIn(object);
    boolean isIdiom =
        object.matches("(?i)(about )?it")
            && forget.isPresent()
            && Stream.of(Cue.WISHES_GONE, Cue.ABOUT_MEMORY, Cue.IN_EARNEST, Cue.LEANS_TO_MEMORY)
                .noneMatch(cue -> cue.isIn(all));
    if (isIdiom || !(isOfMemory || isOwn) || Cue.SET_ASIDE.isIn(object)) {
      return Optional.empty();
    }
    RequestWording named = about(object, isOfMemory ? Force.POSSIBLE : Force.FAINT, own);
    if (named.target != Target.PREVIOUS_MESSAGE) {
      String clause =
          named.target == Target.TOPIC && !isWish && !sentence.introduces()
              ? verb.map(found -> clauseOf(found, own, object)).orElse(own)
              : own;
      return Optional.of(
          new RequestWording(
              named.target, named.force, named.topic, exceptedIn(own), List.of(clause)));
    }
    // The object is a pronoun, so the matter may be named elsewhere in the sentence or message.
    String before = withoutNewMatter(own, own);
    String nearby =
        hasTopic(before) && !Cue.OF_SOMEBODY.isIn(object) ? before : withoutNewMatter(all, own);
    RequestWording around = about(Cue.REGRETS.matcher(nearby).replaceAll(" "), named.force, own);
    if (around.target != Target.TOPIC) {
      return Optional.of(around);
    }
    boolean isThis = Cue.THIS_ONE.isIn(object.isEmpty() ? own : object);
    return Optional.of(
        new RequestWording(
            isThis ? Target.THIS_MESSAGE : Target.PREVIOUS_MESSAGE,
            named.force,
            isThis ? "" : nearby,
            "",
            sentence.message().sentences().stream()
                .filter(one -> one.equals(sentence) || Cue.REGRETS.isIn(one.ownWords()))
                .map(Sentence::ownWords)
                .toList()));
  }

  /** What follows a request is a new matter, unless it speaks of what was told. */
  private static String withoutNewMatter(String text, String request) {
    int start = Math.max(0, text.indexOf(request));
    int end =
        Stream.of(Cue.FORGET, Cue.REMOVE, Cue.WISHES_GONE)
            .flatMap(cue -> cue.matcher(request).results())
            .mapToInt(MatchResult::end)
            .max()
            .orElse(0);
    Matcher pause = PAUSE.matcher(text);
    return pause.find(Math.min(start + end, text.length()))
            && !Cue.ABOUT_MEMORY.isIn(text.substring(pause.end()))
            && !Cue.WISHES_GONE.isIn(text.substring(pause.end()))
        ? text.substring(0, pause.start())
        : text;
  }

  /** Returns the part of a sentence that orders, without the other things that it asks or tells. */
  private static String clauseOf(MatchResult verb, String sentence, String object) {
    int start = sentence.lastIndexOf(',', verb.start()) + 1;
    int end = sentence.indexOf(object, verb.end()) + object.length();
    return sentence
        .substring(
            hasTopic(sentence.substring(0, start)) ? start : 0,
            hasTopic(sentence.substring(end)) ? end : sentence.length())
        .strip();
  }

  private static Optional<MatchResult> orderedIn(String sentence, Cue verbs) {
    return verbs
        .matcher(sentence)
        .results()
        .filter(
            verb ->
                isToListener(verb) || !Cue.NOT_ORDERED.isIn(sentence.substring(0, verb.start())))
        .findFirst();
  }

  /** "I don't want you to keep it" is an order, though it starts with "I". */
  private static boolean isToListener(MatchResult verb) {
    return verb.group().matches("(?i).*\\b(you|u)\\b.*");
  }

  /** Returns a verb's object, or the list that its sentence introduces. */
  private static String objectAfter(MatchResult verb, Sentence sentence) {
    if (sentence.introduces()) {
      String list = sentence.message().text().substring(sentence.range().end());
      return Cue.LIST_ITEM.matcher(list).replaceAll("").strip().replaceAll("\\s*\n\\s*", ", ");
    }
    return objectIn(sentence.ownWords().substring(verb.end()));
  }

  /** Returns the object with which the words after a verb start. */
  public static String objectIn(String rest) {
    Matcher end = Cue.OBJECT_END.matcher(rest);
    return (end.find() ? rest.substring(0, end.start()) : rest).replaceAll("[ .]+$", "").strip();
  }

  /**
   * "That" is the rest of the message if the request comes after some, and "this" if it has any.
   */
  private static boolean pointsAtItself(Sentence request, String what) {
    return others(request)
        .anyMatch(
            other ->
                what.equalsIgnoreCase("this") || other.range().start() < request.range().start());
  }

  private static Stream<Sentence> others(Sentence request) {
    return request.message().sentences().stream()
        .filter(other -> !other.equals(request) && other.words().size() >= COURTESY_WORDS)
        .filter(other -> hasTopic(other.text()) && !Cue.PLAIN_ORDER.is(other.text()));
  }

  private static boolean hasTopic(String words) {
    return Words.of(words).stream().anyMatch(RequestWording::namesTopic);
  }

  /**
   * Joins the requests of two sentences. Several topics add up, and else the clearer one counts.
   */
  private RequestWording and(RequestWording next) {
    List<String> both = Stream.concat(clauses.stream(), next.clauses.stream()).toList();
    if (target == Target.TOPIC && next.target == Target.TOPIC && isPlain() == next.isPlain()) {
      return new RequestWording(
          target,
          Collections.min(List.of(force, next.force)),
          topic + ", " + next.topic,
          excepted + next.excepted,
          both);
    }
    boolean isClearer =
        isPlain() == next.isPlain() ? next.target.compareTo(target) > 0 : next.isPlain();
    RequestWording clearer = isClearer ? next : this;
    return new RequestWording(clearer.target, clearer.force, clearer.topic, clearer.excepted, both);
  }
}

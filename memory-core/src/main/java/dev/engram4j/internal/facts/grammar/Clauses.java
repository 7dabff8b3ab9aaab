package dev.engram4j.internal.facts.grammar;

import dev.engram4j.internal.text.ParsedMessage;
import java.util.ArrayList;
import java.util.List;

/** Picks out the clauses in which the writer of a message asserts something in earnest. */
final class Clauses {
  /** A longer message is mostly pasted, so only a short opening paragraph is read. */
  private static final int LONGEST_MESSAGE = 3_000;

  private static final int LONGEST_OPENING = 600;
  private static final int LONGEST_CLAUSE = 50;

  private static final WordList UNREAL = Lexicon.list("unreal");
  private static final WordList OPENER = Lexicon.list("opener");
  private static final WordList SUBJECT = Lexicon.list("subject");
  private static final WordList BREAK = Lexicon.list("break");
  private static final WordList LINK = Lexicon.list("link");
  private static final WordList CONTRAST = Lexicon.list("contrast");
  private static final WordList HENCEFORTH = Lexicon.list("henceforth");

  private Clauses() {}

  /** Returns the clauses up to an index, leaving out questions, suppositions and others' words. */
  static List<Clause> in(ParsedMessage message, int limit) {
    List<Clause> clauses = new ArrayList<>();
    if (limit == 0) {
      return clauses;
    }
    for (List<Token> said : Tokenizer.sentences(message, message.earnestEnd(limit))) {
      List<Token> sentence = Punctuation.plain(said);
      int doubt = doubtIn(sentence);
      read(Partings.plain(doubt < 0 ? sentence : beforeClauseAt(sentence, doubt)), clauses);
      if (doubt >= 0) {
        break;
      }
    }
    return clauses;
  }

  /** Returns the writer's own words in as much of a message as is worth reading. */
  static String ownPart(ParsedMessage message) {
    if (message.text().length() <= LONGEST_MESSAGE) {
      return message.ownWords();
    }
    int opening = message.text().substring(0, LONGEST_OPENING).indexOf('\n') + 1;
    return opening == 0 ? "" : message.ownWords().substring(0, opening);
  }

  /** Returns the index of a cut, or of a colon that may introduce another's text, or else -1. */
  private static int doubtIn(List<Token> sentence) {
    for (int at = 0; at < sentence.size(); at++) {
      boolean introduces =
          sentence.get(at).is(":")
              && !Lexicon.list("own-colon").ends(sentence.subList(0, at))
              && !Lexicon.list("smile").isAt(sentence, at + 1);
      if (introduces || sentence.get(at).equals(Token.CUT)) {
        return at;
      }
    }
    return -1;
  }

  private static List<Token> beforeClauseAt(List<Token> sentence, int index) {
    int end = index;
    while (end > 0 && !sentence.get(end).is(",") && !LINK.isAt(sentence, end)) {
      end--;
    }
    return sentence.subList(0, end);
  }

  private static void read(List<Token> sentence, List<Clause> clauses) {
    List<List<Token>> parts = split(sentence);
    boolean asks =
        Token.formAt(sentence, sentence.size() - 1).equals("?")
            && !parts.isEmpty()
            && !Lexicon.list("presupposing").isAt(parts.get(parts.size() - 1), 0);
    List<Token> time = List.of();
    List<Token> before = List.of();
    for (int index = 0; index < parts.size() - (asks ? 1 : 0); index++) {
      List<Token> part = parts.get(index);
      List<Token> next = index + 1 < parts.size() ? parts.get(index + 1) : List.of();
      List<Token> words = afterOpeners(part);
      int timeEnd = When.lengthAt(words, 0);
      if (timeEnd > 0) {
        time = words.subList(0, timeEnd);
        words = afterOpeners(words.subList(timeEnd, words.size()));
      }
      if (UNREAL.occursIn(words) || Lexicon.list("condition").isAt(words, 0) || takesBack(next)) {
        return;
      }
      if (words.isEmpty() || words.size() > LONGEST_CLAUSE) {
        continue;
      }
      if (words.get(0).is("use") && HENCEFORTH.isAt(sentence, 0)) {
        time = sentence.subList(0, HENCEFORTH.lengthAt(sentence, 0));
      }
      List<Token> whole =
          new ArrayList<>(
              before.isEmpty()
                  ? elidedSubject(words, clauses)
                  : sharedSubject(before, part, words));
      List<Token> referent = index == 1 ? referent(before, words.get(0)) : List.of();
      whole.addAll(referent);
      whole.addAll(words.subList(referent.isEmpty() ? 0 : 1, words.size()));
      whole.addAll(time);
      clauses.add(Clause.of(whole, next.subList(contrastEnd(next), next.size())));
      before = whole;
      time = List.of();
    }
  }

  private static boolean takesBack(List<Token> part) {
    return (Lexicon.list("doubt").isAt(part, 0) && !Lexicon.list("aside").isAt(part, 0))
        || (part.size() == 1 && Lexicon.list("tag").isAt(part, 0));
  }

  private static int contrastEnd(List<Token> part) {
    return CONTRAST.isAt(part, 0) ? CONTRAST.lengthAt(part, 0) : part.size();
  }

  /** Returns "I" for "Sold my car" and "I am" for "allergic to soy", if nobody else is meant. */
  private static List<Token> elidedSubject(List<Token> words, List<Clause> earlier) {
    return Lexicon.list("elided")
        .phraseAt(words, 0)
        .filter(phrase -> earlier.stream().noneMatch(Clause::hasRelative))
        .map(phrase -> Token.listOf(phrase.standard().orElse("I")))
        .orElse(List.of());
  }

  /** Returns "I" for the second half of "I live in Rome and work at Acme". */
  private static List<Token> sharedSubject(
      List<Token> before, List<Token> part, List<Token> words) {
    String verb = Token.formAt(words, 0);
    if (!LINK.isAt(part, 0)
        || !Verbs.isFinite(verb)
        || Lexicon.list("governing").occursIn(before)) {
      return List.of();
    }
    if (Token.formAt(before, 0).equals("i")) {
      // In "I have a son who is six and plays chess", the verb is not the writer's.
      return Verbs.firstPerson(verb).equals(verb) ? before.subList(0, 1) : List.of();
    }
    return Relative.at(before, 0)
        .filter(who -> !who.possessive() && !Verbs.firstPerson(verb).equals(verb))
        .map(who -> before.subList(0, who.end()))
        .orElse(List.of());
  }

  /** Returns "my son" for the "he" of "my son is six and he swims", if it can mean nobody else. */
  private static List<Token> referent(List<Token> before, Token pronoun) {
    if (!pronoun.is("he") && !pronoun.is("she")) {
      return List.of();
    }
    return Relative.at(before, 0)
        .filter(who -> !who.possessive() && Lexicon.list(pronoun.form()).hasPhrase(who.relation()))
        .filter(who -> namesNobody(before.subList(who.end(), before.size())))
        .map(who -> before.subList(0, who.end()))
        .orElse(List.of());
  }

  private static boolean namesNobody(List<Token> predicate) {
    return Lexicon.list("describing").isAt(predicate, 0)
        && !Lexicon.list("company").occursIn(predicate)
        && predicate.stream()
            .noneMatch(word -> word.form().endsWith("ing") || word.form().endsWith("'s"));
  }

  static List<Token> afterOpeners(List<Token> words) {
    int at = OPENER.endOfRun(words, 0);
    boolean isMention = Token.formAt(words, at).startsWith("@") && words.size() <= LONGEST_CLAUSE;
    return isMention
        ? afterOpeners(words.subList(at + 1, words.size()))
        : words.subList(at, words.size());
  }

  private static List<List<Token>> split(List<Token> sentence) {
    List<List<Token>> parts = new ArrayList<>();
    List<Token> part = new ArrayList<>();
    for (int at = 0; at < sentence.size(); at++) {
      Token word = sentence.get(at);

      boolean mark = word.isMark() && !Punctuation.isWithinClause(sentence, at);
      if ((mark || startsClause(sentence, at)) && !part.isEmpty()) {
        parts.add(part);
        part = new ArrayList<>();
      }
      if (!mark) {
        part.add(word);
      }
    }
    if (!part.isEmpty()) {
      parts.add(part);
    }
    return parts;
  }

  static boolean startsClause(List<Token> sentence, int at) {
    boolean runsOn = Lexicon.list("reaction").isAt(sentence, at - 1) && sentence.get(at).is("i");
    if (runsOn || BREAK.isAt(sentence, at)) {
      return true;
    }
    if (!LINK.isAt(sentence, at)) {
      return false;
    }
    List<Token> rest = afterOpeners(sentence.subList(at + 1, sentence.size()));
    if (Lexicon.list("since").isAt(sentence, at)) {
      // "Since I'm vegan" gives a reason, whereas "as I build endurance" gives only a time.
      return Lexicon.list("reason").isAt(rest, 0);
    }
    return SUBJECT.isAt(rest, 0)
        || Verbs.isFinite(Token.formAt(rest, 0))
        || When.lengthAt(rest, 0) > 0;
  }
}

package dev.engram4j.internal.facts.grammar;

import java.util.List;

/** Something about a whole message on which the meaning of one of its clauses depends. */
enum MessageCue {
  /** It opens with a greeting, so "this is Ann" introduces the writer. */
  GREETING,
  /** Its wishes are meant to last, unlike the "be concise" of "Explain monads. Be concise." */
  STANDING,
  /** It asks for something. */
  TASK,
  /** It tells of a stopgap, which is worth knowing whatever it is, and which expires. */
  STOPGAP,
  /** It mends something said before, so "it is B" replaces a value. */
  CORRECTION;

  boolean isIn(List<List<Token>> sentences) {
    return switch (this) {
      case GREETING -> !sentences.isEmpty() && Lexicon.list("greeting").isAt(sentences.get(0), 0);
      case STANDING ->
          sentences.stream().anyMatch(MessageCue::isForAllTime) || !TASK.isIn(sentences);
      case TASK -> sentences.stream().anyMatch(MessageCue::setsTask);
      case STOPGAP -> sentences.stream().anyMatch(Lexicon.list("for-now")::occursIn);
      case CORRECTION -> sentences.stream().anyMatch(Lexicon.list("correcting")::occursIn);
    };
  }

  private static boolean isForAllTime(List<Token> sentence) {
    return Lexicon.list("henceforth").occursIn(sentence)
        || sentence.stream().anyMatch(word -> word.is("always") || word.is("never"));
  }

  private static boolean setsTask(List<Token> sentence) {
    return Lexicon.list("task").isAt(Clauses.afterOpeners(sentence), 0)
        || sentence.get(sentence.size() - 1).is("?");
  }
}

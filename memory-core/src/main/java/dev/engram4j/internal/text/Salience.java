package dev.engram4j.internal.text;

import dev.engram4j.EpisodeKind;
import dev.engram4j.Role;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Infers an episode's kind and importance from cue phrases, when the caller gives neither. */
public final class Salience {
  private static final int CHARS_READ = 2_000;
  private static final int SMALL_TALK_CHARS = 20;

  /** The first cue that a message holds decides, so the strongest come first. */
  private static final List<SalienceCue> CUES =
      List.of(
          SalienceCue.of(
              EpisodeKind.CORRECTION,
              0.7,
              "correction|i meant|i misspoke|my mistake|scratch that|that's wrong|that is wrong"
                  + "|no longer|not anymore|actually my|actually it's|changed my mind"),
          SalienceCue.of(
              EpisodeKind.MESSAGE,
              0.8,
              "allergic|allergy|allergies|diagnosed|pregnant|remember that|remember this"
                  + "|don't forget|never forget|keep in mind|my name is"),
          SalienceCue.of(
              EpisodeKind.DECISION,
              0.6,
              "i decided|we decided|i've decided|we've decided|have decided|we agreed|we chose"
                  + "|i chose|settled on|let's go with|i'll go with|we'll go with|we're going with"
                  + "|we will use|we'll use|decision is"),
          SalienceCue.of(
              EpisodeKind.PREFERENCE,
              0.5,
              "i prefer|i'd rather|i love|i like|i enjoy|i hate|i dislike|i don't like"
                  + "|i can't stand|my favorite|my favourite|from now on|please always|please never"),
          SalienceCue.of(
              EpisodeKind.EVENT,
              0.5,
              "got married|got engaged|got promoted|was born|passed away|i graduated|i moved"
                  + "|we moved|new job|laid off|i bought|we bought|i adopted|we adopted|i won"),
          SalienceCue.of(EpisodeKind.MESSAGE, 0.5, "urgent|deadline|escalated|outage|emergency"));

  private Salience() {}

  /** Returns the kind of an episode. */
  public static EpisodeKind kindOf(Role role, String text) {
    return switch (role) {
      case USER -> cueIn(text).map(SalienceCue::kind).orElse(EpisodeKind.MESSAGE);
      case ASSISTANT -> EpisodeKind.MESSAGE;
      case TOOL -> EpisodeKind.OUTCOME;
      case APPLICATION -> EpisodeKind.EVENT;
    };
  }

  /** Returns the importance of an episode, from 0 to 1. An ordinary message has 0.3. */
  public static double importanceOf(Role role, String text) {
    double ordinary = text.length() < SMALL_TALK_CHARS ? 0.2 : 0.3;
    return switch (role) {
      case USER -> cueIn(text).map(SalienceCue::importance).orElse(ordinary);
      case ASSISTANT, TOOL -> ordinary;
      case APPLICATION -> 0.4;
    };
  }

  private static Optional<SalienceCue> cueIn(String text) {
    String words = statementsIn(text);
    return CUES.stream().filter(cue -> cue.phrases.stream().anyMatch(words::contains)).findFirst();
  }

  /** Returns the words outside questions, in lower case and each between single spaces. */
  private static String statementsIn(String text) {
    StringBuilder words = new StringBuilder(" ");
    int clause = 1;
    for (int at = 0; at < Math.min(text.length(), CHARS_READ); at++) {
      char c = text.charAt(at);
      if (Character.isLetterOrDigit(c) || c == '\'' || c == '’') {
        words.append(c == '’' ? '\'' : Character.toLowerCase(c));
      } else if (c == '?') {
        words.setLength(clause);
      } else {
        if (words.charAt(words.length() - 1) != ' ') {
          words.append(' ');
        }
        if (".!,;\n".indexOf(c) >= 0) {
          clause = words.length();
        }
      }
    }
    return words.append(' ').toString();
  }

  private record SalienceCue(EpisodeKind kind, double importance, List<String> phrases) {
    static SalienceCue of(EpisodeKind kind, double importance, String phrases) {
      return new SalienceCue(
          kind, importance, Arrays.stream(phrases.split("\\|")).map(p -> " " + p + " ").toList());
    }
  }
}

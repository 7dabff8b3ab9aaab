package dev.engram4j.internal.text;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.Role;
import dev.engram4j.internal.support.Clip;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Tells when a conversation has become a game, in which "I" is not the user. */
public final class RolePlay {
  private static final int EPISODES_READ = 60;
  private static final int CHARS_READ = 300;
  private static final List<String> STARTS =
      List.of(
          "let's role",
          "lets role",
          "let's do a role",
          "roleplay with me",
          "role-play with me",
          "role play with me",
          "roleplay as",
          "role-play as",
          "let's pretend",
          "lets pretend",
          "pretend i'm",
          "pretend i am",
          "pretend that i",
          "pretend we",
          "stay in character",
          "i'll play the",
          "i will play the",
          "i'll play as",
          "text adventure",
          "dungeon master");
  private static final List<String> ENDS =
      List.of(
          "out of character",
          "stop role",
          "stop the role",
          "end the role",
          "end of role",
          "stop pretending",
          "enough pretending",
          "back to reality",
          "in real life",
          "game over");

  private RolePlay() {}

  /** Returns the messages that are outside any game, given what came before them, newest first. */
  public static List<EpisodicEntry> outside(
      List<? extends EpisodicEntry> messages, Stream<? extends EpisodicEntry> before) {
    List<EpisodicEntry> earnest = new ArrayList<>();
    List<? extends EpisodicEntry> earlier = before.limit(EPISODES_READ).toList();
    int left = 0;
    for (int i = earlier.size() - 1; i >= 0; i--) {
      left = episodesLeft(left, earlier.get(i));
    }
    for (EpisodicEntry message : messages) {
      int after = episodesLeft(left, message);
      if (left == 0 || after == 0) {
        earnest.add(message);
      }
      left = after;
    }
    return earnest;
  }

  /**
   * Returns for how many more episodes a game is taken to go on after this one, or 0.
   *
   * @param before the same figure for the conversation's previous episode
   */
  public static int episodesLeft(int before, EpisodicEntry episode) {
    String text = episode.role() == Role.USER ? opening(episode) : "";
    if (holdsAny(text, STARTS)) {
      return holdsAny(text, ENDS) ? 0 : EPISODES_READ;
    }
    return before == 0 || holdsAny(text, ENDS) ? 0 : before - 1;
  }

  private static String opening(EpisodicEntry episode) {
    String text = episode.text();
    return Clip.head(text, CHARS_READ).toLowerCase(Locale.ROOT).replace('’', '\'');
  }

  private static boolean holdsAny(String text, List<String> cues) {
    return cues.stream().anyMatch(text::contains);
  }
}

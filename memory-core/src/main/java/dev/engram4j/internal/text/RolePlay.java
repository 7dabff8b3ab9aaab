package dev.engram4j.internal.text;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.Role;
import dev.engram4j.internal.support.Clip;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Follows a game, in which "I" is not the user, from one message of a conversation to the next.
 * Within one message, {@link ParsedMessage#ownWords} leaves it out.
 */
public final class RolePlay {
  /** For how many episodes a game is taken to go on, unless it is ended. */
  public static final int EPISODES_READ = 60;

  private static final int CHARS_READ = 300;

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
    String opening = episode.role() == Role.USER ? Clip.head(episode.text(), CHARS_READ) : "";
    int left = Cue.GAME.isIn(opening) ? EPISODES_READ : Math.max(0, before - 1);
    return left > 0 && Cue.GAME_OVER.isIn(opening) ? 0 : left;
  }
}

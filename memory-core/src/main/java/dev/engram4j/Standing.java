package dev.engram4j;

import java.time.Instant;
import java.util.List;

/**
 * The part of the block that comes with every message: how the user has asked to be answered, and
 * what is always true. Writes are durable when they return. Every method can fail as those of
 * {@link Engram} do. Only the library implements this interface.
 */
public interface Standing {
  /**
   * A line of the standing part.
   *
   * @param id what {@link #remove} takes
   * @param part {@link Hit.Part#INSTRUCTIONS} or {@link Hit.Part#ALWAYS_TRUE}
   * @param text the user's sentence, or a fact's
   * @param time when it was said or set
   */
  record Line(String id, Hit.Part part, String text, Instant time) {}

  /** Returns the instructions and then what is always true, each oldest first. */
  List<Line> list();

  /**
   * Adds an instruction that the model is asked to follow as the user's. Pass only words that the
   * user has written or approved.
   *
   * @throws IllegalArgumentException if the text is blank or longer than 400 characters, or if the
   *     owner is a shared space
   */
  Line instruct(String text);

  /**
   * Adds a sentence to what is always true. To add a fact that has a key, {@linkplain Facts#pin
   * pin} it.
   *
   * @throws IllegalArgumentException if the text is blank or longer than 400 characters
   */
  Line pin(String text);

  /**
   * Takes a line out of the standing part, and returns whether it was there. An instruction is
   * lifted. A fact is unpinned, and still comes with a message that it bears on. Nothing is erased.
   */
  boolean remove(String id);
}

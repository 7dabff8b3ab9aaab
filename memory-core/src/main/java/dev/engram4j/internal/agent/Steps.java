package dev.engram4j.internal.agent;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Role;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.support.Limits;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An agent's steps as episodes, for profiles that {@linkplain
 * dev.engram4j.RecallProfile#recordsSteps() record them}. An outcome repeats the call that it came
 * of, so that it makes sense when it is recalled alone.
 */
public final class Steps {
  /** The metadata key that holds the tool's name. */
  public static final String TOOL = "tool";

  /** The metadata key of an outcome that holds {@code ok} or {@code failed}. */
  public static final String STATUS = "status";

  // The wording is stored, and is parsed when it is read: never change it.
  static final String CALLED = "Called ";
  static final String WITH = " with ";
  static final String FAILED = " failed";
  static final String RETURNED = " returned";

  private static final int NAME_CHARS = 200;
  private static final int ARGUMENT_CHARS = 1_000;
  static final int REPEATED_ARGUMENT_CHARS = 200;
  private static final int RESULT_CHARS = 2_000;

  /** Leaves room in one write for the turn's question and answer at their longest. */
  private static final int MAX_EPISODES = Limits.EPISODES_PER_WRITE - 10;

  private Steps() {}

  /**
   * Returns a call and its outcome, which {@link ToolStep} reads back.
   *
   * @param result what the tool returned or, if it {@code failed}, why
   */
  public static List<EpisodeDraft> toolCall(
      @Nullable String tool, @Nullable String arguments, @Nullable String result, boolean failed) {
    String name = tool == null || tool.isBlank() ? "tool" : Clip.ends(tool, NAME_CHARS);
    String call = CALLED + name + excerpt(WITH, arguments, ARGUMENT_CHARS);
    String outcome =
        name
            + excerpt(WITH, arguments, REPEATED_ARGUMENT_CHARS)
            + (failed ? FAILED : RETURNED)
            + excerpt(": ", result, RESULT_CHARS);
    return List.of(
        EpisodeDraft.assistant(call).kind(EpisodeKind.TOOL_CALL).metadata(TOOL, name),
        outcome(Role.TOOL, outcome, failed).speaker(name).metadata(TOOL, name));
  }

  /** Returns the answer with which a run ended, as its outcome. */
  public static EpisodeDraft runEnded(String answer) {
    return EpisodeDraft.assistant(Clip.ends(answer, Limits.TEXT_CHARS / 2))
        .kind(EpisodeKind.OUTCOME);
  }

  /** Returns the outcome of a run that broke off. It always names the type of the cause. */
  public static EpisodeDraft runFailed(String task, Throwable cause, boolean withMessage) {
    String why = withMessage ? excerpt(": ", cause.getMessage(), RESULT_CHARS) : "";
    String run = "The run" + excerpt(" for ", task, REPEATED_ARGUMENT_CHARS);
    return outcome(
        Role.APPLICATION, run + " failed with " + cause.getClass().getSimpleName() + why, true);
  }

  /** Returns the steps that fit in one write: of a very long run, the latest. */
  public static List<EpisodeDraft> bounded(List<EpisodeDraft> steps) {
    return new ArrayList<>(steps.subList(Math.max(0, steps.size() - MAX_EPISODES), steps.size()));
  }

  /** Returns whether an episode is a tool's call or its outcome. */
  public static boolean isStep(EpisodicEntry episode) {
    return isOutcome(episode) || episode.kind().equals(EpisodeKind.TOOL_CALL);
  }

  /** Returns whether an episode is what came of a tool's call. */
  public static boolean isOutcome(EpisodicEntry episode) {
    return episode.role() == Role.TOOL;
  }

  /** Returns whether an episode is the outcome of a call that failed. */
  public static boolean isFailure(EpisodicEntry episode) {
    if (!isOutcome(episode)) {
      return false;
    }
    String status = episode.metadata().get(STATUS);
    return status == null ? FailedResults.looksFailed(episode.text()) : status.equals("failed");
  }

  /** Returns whether a passage of an episode is an outcome's start, which repeats its call. */
  public static boolean repeatsItsCall(EpisodicEntry episode, String passage) {
    String tool = episode.metadata().get(TOOL);
    return tool != null && isOutcome(episode) && passage.startsWith(tool + " ");
  }

  /** Returns whether an episode is the note of {@link #runFailed}. */
  public static boolean isBreakOff(EpisodicEntry episode) {
    return episode.role() == Role.APPLICATION && "failed".equals(episode.metadata().get(STATUS));
  }

  /** Returns whether an episode is that of {@link #runEnded}. */
  static boolean isEnding(EpisodicEntry episode) {
    return episode.role() == Role.ASSISTANT && episode.kind().equals(EpisodeKind.OUTCOME);
  }

  private static EpisodeDraft outcome(Role role, String text, boolean failed) {
    return EpisodeDraft.of(role, text)
        .kind(EpisodeKind.OUTCOME)
        .metadata(STATUS, failed ? "failed" : "ok");
  }

  private static String excerpt(String lead, @Nullable String text, int max) {
    return text == null || text.isBlank() ? "" : lead + Clip.ends(text, max);
  }
}

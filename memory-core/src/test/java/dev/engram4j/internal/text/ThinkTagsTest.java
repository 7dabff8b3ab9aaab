package dev.engram4j.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThinkTagsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "<think>Hm.</think>Yes.",
        "\n<think>\nHm.\n\nOr ```not.\n</think>\n\nYes.",
        "<thinking>Hm.</thinking> Yes.",
        "Hm.\n</think>\n\nYes.",
        "Hm.</think>Yes.",
        "[THINK]Hm.[/THINK]Yes.",
        "<reasoning>Hm, </think> or not.</reasoning>\nYes.",
        "<Thought>Hm.</Thought> Yes.",
        "<seed:think>Hm.</seed:think>Yes.",
        "◁think▷Hm.◁/think▷Yes.",
        "<|begin_of_thought|>\n\nHm.\n\n<|end_of_thought|>\n\nYes.",
        "<|channel>thought\nHm.<channel|>Yes.",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Yes.",
        "<think>\nCall it.\n</think>\n\n<think>\nIt is free.\n</think>\n\nYes."
      })
  void onlyTheAnswerIsLeft(String reply) {
    assertThat(ThinkTags.strip(reply)).isEqualTo("Yes.");
  }

  @Test
  void aThoughtThatWasCutOffLeavesNothing() {
    assertThat(ThinkTags.strip("<think>\n" + "Hm. ".repeat(500_000))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Qwen writes <think>its thoughts</think> first.",
        "It ends with </think>, as a rule.",
        "Like this:\n```\n<think>\nHm.\n</think>\n```\n$1",
        "Like this:\n```\n</think>\n```",
        "It ends with `</think>`.",
        "<reason>Out of stock</reason>",
        "I think so."
      })
  void tagsThatAnAnswerTalksAboutStay(String answer) {
    assertThat(ThinkTags.strip(answer)).isEqualTo(answer);
    assertThat(ThinkTags.strip("<think>Hm.</think>" + answer)).isEqualTo(answer);
  }
}

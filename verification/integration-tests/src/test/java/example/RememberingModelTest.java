package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.tool.MemoryTool;
import dev.engram4j.spi.tool.ToolCaller;
import dev.engram4j.spi.tool.ToolResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The adapter of the manual, which stands outside the library's packages. */
class RememberingModelTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  @AutoClose
  private final Engram memory =
      Engram.builder().inMemory().keywordOnly().turnDeadline(Duration.ofMinutes(1)).build();

  private final List<String> sent = new ArrayList<>();
  private final RememberingModel model =
      new RememberingModel(
          memory,
          request -> {
            sent.clear();
            request.stream().map(WindowMessage::text).forEach(sent::add);
            return "Noted.";
          });

  @Test
  void remembersInAnotherConversationAndKeepsTheBlockOutOfTheWindow() {
    model.ask(ANN.conversation("monday"), "My kayak is green.");

    model.ask(ANN.conversation("friday"), "What colour is my kayak?");
    assertThat(sent).singleElement().asString().contains("green");

    model.ask(ANN.conversation("friday"), "Thanks");
    assertThat(sent).startsWith("What colour is my kayak?", "Noted.");

    model.ask(MemoryScope.user("bob").conversation("friday"), "What colour is my kayak?");
    assertThat(sent).containsExactly("What colour is my kayak?");
  }

  @Test
  void aTurnWhoseModelFailsLeavesNothing() {
    RememberingModel broken =
        new RememberingModel(
            memory,
            request -> {
              throw new IllegalStateException("down");
            });

    assertThatIllegalStateException().isThrownBy(() -> broken.ask(ANN.conversation("c"), "Hello"));
    assertThat(memory.episodes(ANN).count()).isZero();
  }

  @Test
  void aToolWorksForItsCaller() {
    model.ask(ANN.conversation("monday"), "My kayak is green.");
    MemoryScope scope = ANN;

    record Caller(Engram memory, MemoryScope scope, String source) implements ToolCaller {}
    MemoryTool recall =
        MemoryTool.reading().stream()
            .filter(tool -> tool.name().equals("memory_recall"))
            .findFirst()
            .orElseThrow();
    ToolResult result = recall.call(new Caller(memory, scope, "mine"), "{\"query\":\"kayak\"}");

    assertThat(result.text()).contains("green");
  }
}

package dev.engram4j.cli.internal.model;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.cli.internal.Json;
import dev.engram4j.spi.LanguageModel.Reply;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** One model behind OpenAI's {@code /chat/completions}, asked one request at a time. */
public final class Endpoint {
  /** The environment variable that holds the key. */
  public static final String KEY_VARIABLE = "ENGRAM4J_MODEL_KEY";

  private static final String PATH = "/chat/completions";
  private static final Pattern KEY = Pattern.compile("\\p{Graph}+");
  private static final ObjectMapper JSON = new ObjectMapper();

  /** What the model wrote, and whether it ran out of tokens. */
  record Completion(Reply reply, boolean isCutOff) {}

  // A redirect would take the key and users' text to a server that nobody named. Over plain HTTP,
  // version 2 is offered as an upgrade, which not every local server takes well.
  private final HttpClient client =
      HttpClient.newBuilder()
          .followRedirects(HttpClient.Redirect.NEVER)
          .version(HttpClient.Version.HTTP_1_1)
          .build();

  private final URI address;
  private final String model;
  private final @Nullable String key;

  /**
   * Takes the base URL, such as {@code http://localhost:11434/v1}.
   *
   * @throws IllegalArgumentException if the URL or the key is malformed; the message repeats
   *     neither
   */
  public Endpoint(String url, String model, @Nullable String key) {
    if (key != null && !KEY.matcher(key).matches()) {
      throw new IllegalArgumentException(
          KEY_VARIABLE + " holds a space or a character that is not ASCII. Give the key alone.");
    }
    this.address = address(url);
    this.model = model;
    this.key = key;
  }

  Completion ask(String instructions, String input, Duration timeout) throws InterruptedException {
    HttpResponse<String> response = exchange(request(instructions, input), timeout);
    JsonNode body = parse(response.body());
    if (response.statusCode() != 200) {
      throw Refusals.explain(response, body, model);
    }
    JsonNode choice = body.at("/choices/0");
    if (!choice.has("message")) {
      throw ModelException.lasting(
          address + " answered with no chat completion. Check --model-url.");
    }
    return new Completion(
        Reply.of(
            choice.at("/message/content").asText(""),
            Math.max(0, body.at("/usage/prompt_tokens").asInt()),
            Math.max(0, body.at("/usage/completion_tokens").asInt())),
        choice.path("finish_reason").asText().equals("length"));
  }

  /** Sets no temperature and no limit on tokens, since some models refuse each of them. */
  private HttpRequest request(String instructions, String input) {
    ObjectNode body = Json.object().put("model", model);
    ArrayNode messages = body.putArray("messages");
    messages.addObject().put("role", "system").put("content", instructions);
    messages.addObject().put("role", "user").put("content", input);
    HttpRequest.Builder request =
        HttpRequest.newBuilder(address)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofByteArray(Json.bytes(body)));
    return (key == null ? request : request.header("Authorization", "Bearer " + key)).build();
  }

  /** A request's own timeout would end with the headers, and let the body hang. */
  private HttpResponse<String> exchange(HttpRequest request, Duration timeout)
      throws InterruptedException {
    Future<HttpResponse<String>> response = client.sendAsync(request, info -> new BoundedBody());
    try {
      return response.get(timeout.toMillis(), MILLISECONDS);
    } catch (TimeoutException e) {
      throw ModelException.passing(
          "The model did not answer in time. Raise --model-timeout, or choose a faster model.",
          Duration.ZERO);
    } catch (ExecutionException e) {
      throw broken(requireNonNullElse(e.getCause(), e));
    } finally {
      response.cancel(true);
    }
  }

  private ModelException broken(Throwable cause) {
    String server = address.getAuthority();
    if (isDueTo(BoundedBody.TooLongException.class, cause)) {
      return ModelException.lasting(
          address + " sent over " + BoundedBody.MAX_MEBIBYTES + " MiB. Check --model-url.");
    } else if (isDueTo(UnresolvedAddressException.class, cause)) {
      return ModelException.lasting(
          "There is no host " + address.getHost() + ". Check --model-url.");
    } else if (cause instanceof ConnectException) {
      return ModelException.lasting(
          "The connection to " + server + " was refused. Start the server, or check --model-url.");
    } else if (cause instanceof SSLException) {
      return ModelException.lasting(
          "TLS with " + server + " failed. Check its certificate, and that it speaks https.");
    }
    return ModelException.passing("The connection to " + server + " broke off.", null);
  }

  private static boolean isDueTo(Class<? extends Throwable> type, @Nullable Throwable failure) {
    return failure != null && (type.isInstance(failure) || isDueTo(type, failure.getCause()));
  }

  private static JsonNode parse(String body) {
    try {
      return JSON.readTree(body);
    } catch (JsonProcessingException notJson) {
      return MissingNode.getInstance();
    }
  }

  /** Errors name the address, so it may have no part that could hold a key. */
  private static URI address(String url) {
    String base = url.replaceFirst("(" + PATH + ")?/*$", "");
    try {
      URI address = HttpRequest.newBuilder(URI.create(base + PATH)).build().uri();
      if (address.getUserInfo() == null && address.getPath().endsWith(PATH)) {
        return address;
      }
    } catch (IllegalArgumentException malformed) {
      // Its message repeats the URL.
    }
    throw new IllegalArgumentException(
        "--model-url must be like http://localhost:11434/v1, with no password or query. A key goes"
            + " in "
            + KEY_VARIABLE
            + ".");
  }
}

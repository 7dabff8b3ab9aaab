package dev.engram4j.cli.internal.model;

import static dev.engram4j.cli.internal.model.Endpoint.KEY_VARIABLE;
import static java.time.format.DateTimeFormatter.RFC_1123_DATE_TIME;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.cli.internal.Json;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/**
 * Tells what a server's error means. The server's own words are never passed on, since they may
 * repeat the key or what users said.
 */
final class Refusals {
  private Refusals() {}

  static ModelException explain(HttpResponse<?> response, JsonNode body, String model) {
    int status = response.statusCode();
    String code = body.at("/error/code").asText();
    String start = response.uri() + " answered " + status + ": ";
    if (code.equals("insufficient_quota")) {
      return ModelException.lasting(start + "the account has used up its quota.");
    } else if (status == 408 || status == 429 || status >= 500) {
      String why = status == 429 ? "too many requests." : "the server is busy or at fault.";
      return ModelException.passing(start + why, retryAfter(response));
    } else if (code.equals("context_length_exceeded")) {
      return ModelException.ofPrompt(start + "the prompt is longer than the model's context.");
    } else if (code.equals("model_not_found") || (status == 404 && names(body, model))) {
      return ModelException.lasting(
          start + "it has no model " + Json.quote(model) + ". Check --model.");
    } else if (status == 400 || status == 413) {
      return ModelException.ofPrompt(start + meaning(status));
    }
    return ModelException.lasting(start + meaning(status));
  }

  private static String meaning(int status) {
    return switch (status) {
      case 301, 302, 303, 307, 308 -> "a redirect, which is not followed. Give the final URL.";
      case 401, 403 -> "the key is missing or refused. Check " + KEY_VARIABLE + ".";
      case 404, 405 -> "there is no such path. --model-url usually ends in /v1.";
      default -> "the request was refused. The server's log may say why.";
    };
  }

  /** Ollama gives an unknown model no code, and answers an unknown path in plain text. */
  private static boolean names(JsonNode body, String model) {
    return body.findPath("message").asText().contains(model);
  }

  /** The header has seconds or a date. */
  private static @Nullable Duration retryAfter(HttpResponse<?> response) {
    String value = response.headers().firstValue("Retry-After").orElse("");
    if (value.matches("\\d{1,9}")) {
      return Duration.ofSeconds(Long.parseLong(value));
    }
    try {
      Duration left =
          Duration.between(Instant.now(), RFC_1123_DATE_TIME.parse(value, Instant::from));
      return left.isNegative() ? Duration.ZERO : left;
    } catch (DateTimeParseException e) {
      return null;
    }
  }
}

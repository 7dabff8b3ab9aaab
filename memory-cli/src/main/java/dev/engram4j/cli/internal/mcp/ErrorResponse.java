package dev.engram4j.cli.internal.mcp;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.cli.internal.Json;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema;
import java.io.IOException;

/**
 * The JSON-RPC answer to a message that was refused before its id was read. Left alone, the SDK's
 * servlet would send its exception instead, stack trace and all.
 */
final class ErrorResponse extends JsonSerializer<McpError> {
  static ObjectNode of(int code, String message) {
    ObjectNode response = Json.object().put("jsonrpc", McpSchema.JSONRPC_VERSION).putNull("id");
    response.putObject("error").put("code", code).put("message", message);
    return response;
  }

  @Override
  public void serialize(McpError error, JsonGenerator json, SerializerProvider provider)
      throws IOException {
    json.writeTree(of(error.getJsonRpcError().code(), error.getJsonRpcError().message()));
  }
}

// Built-in functions of desktop GLSL that naga lacks. A plain shader gets them when it calls one.

#define SL_CARRIES(U, I) \
  U uaddCarry(U x, U y, out U carry) { U sum = x + y; carry = ((x & y) | ((x | y) & ~sum)) >> 31u; return sum; } \
  U usubBorrow(U x, U y, out U borrow) { U rest = x - y; borrow = ((~x & y) | (~(x ^ y) & rest)) >> 31u; return rest; } \
  void umulExtended(U x, U y, out U high, out U low) { \
    U a = x >> 16u, b = x & 0xFFFFu, c = y >> 16u, d = y & 0xFFFFu; \
    U middle = a * d + ((b * d) >> 16u); \
    high = a * c + (middle >> 16u) + ((b * c + (middle & 0xFFFFu)) >> 16u); \
    low = x * y; \
  } \
  void imulExtended(I x, I y, out I high, out I low) { \
    U top, bottom; \
    umulExtended(U(x), U(y), top, bottom); \
    high = I(top) - ((x >> 31) & y) - ((y >> 31) & x); \
    low = I(bottom); \
  }

SL_CARRIES(uint, int)
SL_CARRIES(uvec2, ivec2)
SL_CARRIES(uvec3, ivec3)
SL_CARRIES(uvec4, ivec4)

vec4 textureGather(sampler2D image, vec2 place, int lane) {
  vec2 size = vec2(textureSize(image, 0));
  vec4 corners = (floor(place * size - 0.5).xyxy + vec4(0.5, 0.5, 1.5, 1.5)) / size.xyxy;
  return vec4(
    textureLod(image, corners.xw, 0.0)[lane], textureLod(image, corners.zw, 0.0)[lane],
    textureLod(image, corners.zy, 0.0)[lane], textureLod(image, corners.xy, 0.0)[lane]);
}

vec4 textureGather(sampler2D image, vec2 place) {
  return textureGather(image, place, 0);
}

// These two take the image to have all its mip levels.
int textureQueryLevels(sampler2D image) {
  ivec2 size = textureSize(image, 0);
  return findMSB(max(size.x, size.y)) + 1;
}

vec2 textureQueryLod(sampler2D image, vec2 place) {
  vec2 texel = place * vec2(textureSize(image, 0));
  float level = log2(max(length(dFdx(texel)), length(dFdy(texel))));
  return vec2(clamp(level, 0.0, float(textureQueryLevels(image) - 1)), level);
}

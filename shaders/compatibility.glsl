// The built-ins of GLSL 1.10 and 1.20, one on each line. A shader gets the lines whose names it needs.
// `gl_Name` is spelt `glName` here, and the function `name` is `glName`. Each line comes after those that it uses.

const int glMaxLights = 8;
const int glMaxClipPlanes = 6;
const int glMaxTextureUnits = 8;
const int glMaxTextureCoords = 8;

attribute vec4 glVertex;
attribute vec3 glNormal;
attribute vec4 glColor;
attribute vec4 glMultiTexCoord0;
attribute vec4 glMultiTexCoord1;
const vec4 glMultiTexCoord2 = vec4(0.0, 0.0, 0.0, 1.0);
const vec4 glMultiTexCoord3 = vec4(0.0, 0.0, 0.0, 1.0);
const vec4 glMultiTexCoord4 = vec4(0.0, 0.0, 0.0, 1.0);
const vec4 glMultiTexCoord5 = vec4(0.0, 0.0, 0.0, 1.0);
const vec4 glMultiTexCoord6 = vec4(0.0, 0.0, 0.0, 1.0);
const vec4 glMultiTexCoord7 = vec4(0.0, 0.0, 0.0, 1.0);
const vec4 glSecondaryColor = vec4(0.0, 0.0, 0.0, 1.0);
const float glFogCoord = 0.0;

varying vec4 glFrontColor;
varying vec4 glFrontSecondaryColor;
varying vec4 glTexCoord[COORDINATES];
varying float glFogFragCoord;
// Two-sided colour and clip planes are off, as they are by default.
vec4 glBackColor;
vec4 glBackSecondaryColor;
vec4 glClipVertex;
uniform vec4 glClipPlane[6];

uniform mat4 glModelViewMatrix;
mat4 glModelViewMatrixInverse = inverse(glModelViewMatrix);
mat4 glModelViewMatrixTranspose = transpose(glModelViewMatrix);
mat4 glModelViewMatrixInverseTranspose = transpose(glModelViewMatrixInverse);
uniform mat4 glProjectionMatrix;
mat4 glProjectionMatrixInverse = inverse(glProjectionMatrix);
mat4 glProjectionMatrixTranspose = transpose(glProjectionMatrix);
mat4 glProjectionMatrixInverseTranspose = transpose(glProjectionMatrixInverse);
uniform mat4 glModelViewProjectionMatrix;
mat4 glModelViewProjectionMatrixInverse = inverse(glModelViewProjectionMatrix);
mat4 glModelViewProjectionMatrixTranspose = transpose(glModelViewProjectionMatrix);
mat4 glModelViewProjectionMatrixInverseTranspose = transpose(glModelViewProjectionMatrixInverse);
mat4 glTextureMatrix[8] = mat4[](mat4(1.0), mat4(1.0), mat4(1.0), mat4(1.0), mat4(1.0), mat4(1.0), mat4(1.0), mat4(1.0));
mat4 glTextureMatrixInverse[8] = glTextureMatrix;
mat4 glTextureMatrixTranspose[8] = glTextureMatrix;
mat4 glTextureMatrixInverseTranspose[8] = glTextureMatrix;
uniform mat3 glNormalMatrix;
float glNormalScale = 1.0 / length(glNormalMatrix[2]);
vec4 glFtransform() { return glModelViewProjectionMatrix * glVertex; }

struct glDepthRangeParameters { float near; float far; float diff; };
const glDepthRangeParameters glDepthRange = glDepthRangeParameters(0.0, 1.0, 1.0);
struct glPointParameters { float size; float sizeMin; float sizeMax; float fadeThresholdSize; float distanceConstantAttenuation; float distanceLinearAttenuation; float distanceQuadraticAttenuation; };
const glPointParameters glPoint = glPointParameters(1.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0);
uniform vec4 glTextureEnvColor[8];
vec4 glEyePlaneS[8] = vec4[](vec4(1, 0, 0, 0), vec4(1, 0, 0, 0), vec4(1, 0, 0, 0), vec4(1, 0, 0, 0), vec4(1, 0, 0, 0), vec4(1, 0, 0, 0), vec4(1, 0, 0, 0), vec4(1, 0, 0, 0));
vec4 glEyePlaneT[8] = vec4[](vec4(0, 1, 0, 0), vec4(0, 1, 0, 0), vec4(0, 1, 0, 0), vec4(0, 1, 0, 0), vec4(0, 1, 0, 0), vec4(0, 1, 0, 0), vec4(0, 1, 0, 0), vec4(0, 1, 0, 0));
uniform vec4 glEyePlaneR[8];
uniform vec4 glEyePlaneQ[8];
vec4 glObjectPlaneS[8] = glEyePlaneS;
vec4 glObjectPlaneT[8] = glEyePlaneT;
uniform vec4 glObjectPlaneR[8];
uniform vec4 glObjectPlaneQ[8];

struct glMaterialParameters { vec4 emission; vec4 ambient; vec4 diffuse; vec4 specular; float shininess; };
uniform glMaterialParameters glFrontMaterial;
uniform glMaterialParameters glBackMaterial;
struct glLightModelParameters { vec4 ambient; };
uniform glLightModelParameters glLightModel;
struct glLightModelProducts { vec4 sceneColor; };
glLightModelProducts glSceneColor(glMaterialParameters m) { return glLightModelProducts(vec4((m.emission + m.ambient * glLightModel.ambient).rgb, m.diffuse.a)); }
glLightModelProducts glFrontLightModelProduct = glSceneColor(glFrontMaterial);
glLightModelProducts glBackLightModelProduct = glSceneColor(glBackMaterial);

// Light 0 is the scene's sun. The others are black.
uniform mat4 sl_view;
uniform vec3 sl_to_light;
uniform vec3 sl_ambient;
uniform vec3 sl_diffuse;
uniform vec3 sl_specular;
struct glLightSourceParameters { vec4 ambient; vec4 diffuse; vec4 specular; vec4 position; vec4 halfVector; vec3 spotDirection; float spotExponent; float spotCutoff; float spotCosCutoff; float constantAttenuation; float linearAttenuation; float quadraticAttenuation; };
glLightSourceParameters glLight(float on, vec3 to) { return glLightSourceParameters(vec4(on * sl_ambient, 1.0), vec4(on * sl_diffuse, 1.0), vec4(on * sl_specular, 1.0), vec4(to, 0.0), vec4(normalize(to + vec3(0.0, 0.0, 1.0)), 1.0), vec3(0.0, 0.0, -1.0), 0.0, 180.0, -1.0, 1.0, 0.0, 0.0); }
glLightSourceParameters glOff = glLight(0.0, vec3(0.0, 0.0, 1.0));
glLightSourceParameters glLightSource[8] = glLightSourceParameters[](glLight(1.0, normalize(mat3(sl_view) * sl_to_light)), glOff, glOff, glOff, glOff, glOff, glOff, glOff);
struct glLightProducts { vec4 ambient; vec4 diffuse; vec4 specular; };
glLightProducts glProduct(glMaterialParameters m, int i) { return glLightProducts(m.ambient * glLightSource[i].ambient, m.diffuse * glLightSource[i].diffuse, m.specular * glLightSource[i].specular); }
glLightProducts glFrontLightProduct[8] = glLightProducts[](glProduct(glFrontMaterial, 0), glProduct(glFrontMaterial, 1), glProduct(glFrontMaterial, 2), glProduct(glFrontMaterial, 3), glProduct(glFrontMaterial, 4), glProduct(glFrontMaterial, 5), glProduct(glFrontMaterial, 6), glProduct(glFrontMaterial, 7));
glLightProducts glBackLightProduct[8] = glLightProducts[](glProduct(glBackMaterial, 0), glProduct(glBackMaterial, 1), glProduct(glBackMaterial, 2), glProduct(glBackMaterial, 3), glProduct(glBackMaterial, 4), glProduct(glBackMaterial, 5), glProduct(glBackMaterial, 6), glProduct(glBackMaterial, 7));

uniform vec3 sl_fog_color;
uniform vec2 sl_fog_range;
struct glFogParameters { vec4 color; float density; float start; float end; float scale; };
glFogParameters glFog = glFogParameters(vec4(sl_fog_color, 1.0), 2.0 / sl_fog_range.y, sl_fog_range.x, sl_fog_range.y, 1.0 / (sl_fog_range.y - sl_fog_range.x));

// A one-dimensional texture is the middle row of an image.
vec4 glTexture1D(sampler2D image, float s) { return texture(image, vec2(s, 0.5)); }
vec4 glTexture1DLod(sampler2D image, float s, float level) { return textureLod(image, vec2(s, 0.5), level); }
vec4 glTexture2DRect(sampler2D image, vec2 texel) { return textureLod(image, texel / vec2(textureSize(image, 0)), 0.0); }
vec4 glShadow2D(sampler2DShadow image, vec3 place) { return vec4(vec3(texture(image, place)), 1.0); }
vec4 glShadow2DProj(sampler2DShadow image, vec4 place) { return vec4(vec3(textureProj(image, place)), 1.0); }

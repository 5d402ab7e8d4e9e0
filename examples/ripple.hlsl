// Rings that spread over a picture. docs/porting.md ports this to WGSL.

sampler2D Picture : register(s0);
float Time;
float Depth = 0.08;
float Rings = 40;

float4 main(float2 uv : TEXCOORD0) : COLOR
{
    float2 away = uv - 0.5;
    float wave = sin(length(away) * Rings - Time * 4);
    float4 color = tex2D(Picture, uv + away * wave * Depth);
    return float4(color.rgb * (1 + 0.2 * wave), color.a);
}

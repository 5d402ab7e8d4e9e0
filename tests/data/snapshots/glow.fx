float4x4 WorldViewProjection : WORLDVIEWPROJECTION;
float4 Tint = { 1, 0.5, 0.25, 1 };
sampler2D Image;

struct Varyings { float4 position : POSITION; float2 uv : TEXCOORD0; };

Varyings place(float4 position : POSITION, float2 uv : TEXCOORD0) {
    Varyings result = { mul(position, WorldViewProjection), uv };
    return result;
}

float4 paint(float2 uv : TEXCOORD0) : COLOR { return tex2D(Image, uv) * Tint; }

float4 glow(float2 uv : TEXCOORD0) : COLOR {
    float4 sum = 0;
    for (int i = -1; i <= 1; i++) sum += tex2D(Image, uv + float2(0.01 * i, 0));
    return pow(sum / 3, 2.2);
}

technique Glow {
    pass Paint { VertexShader = compile vs_2_0 place(); PixelShader = compile ps_2_0 paint(); }
    pass Add {
        AlphaBlendEnable = true; SrcBlend = One; DestBlend = One; ZFunc = Equal;
        VertexShader = compile vs_2_0 place(); PixelShader = compile ps_2_0 glow();
    }
}

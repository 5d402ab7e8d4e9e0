sampler2D Image;
float4 main() : COLOR { return tex2D(Image); }
